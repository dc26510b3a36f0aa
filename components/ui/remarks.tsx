import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

/** Small print beside an answer: what it assumes, or could not see. */
export function Remarks({ icon: Icon, texts }: { icon: LucideIcon; texts: string[] }): ReactNode {
  return texts.map((text) => (
    <p key={text} className="flex gap-1.5 text-xs text-muted wrap-anywhere">
      <Icon size={13} aria-hidden className="mt-0.5 shrink-0" />
      {text}
    </p>
  ));
}
