import clsx from 'clsx';
import { Minus, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { CHANGE_WORDS } from '@/lib/views/map/card-face';

const LOOKS = {
  created: { icon: Plus, tone: 'tone-converged' },
  changed: { icon: Pencil, tone: 'tone-drift' },
  deleted: { icon: Minus, tone: 'tone-degraded' },
};

/** What a proposed change would do to an object. */
export function ChangeLabel({ type }: { type: keyof typeof LOOKS }): ReactNode {
  const { icon: Icon, tone } = LOOKS[type];
  return (
    <span
      data-change={type}
      className={clsx(
        'inline-flex shrink-0 items-center gap-1 rounded-full bg-tint px-1.5 text-2xs font-semibold text-tone',
        tone,
      )}
    >
      <Icon size={10} strokeWidth={3} aria-hidden />
      {CHANGE_WORDS[type]}
    </span>
  );
}
