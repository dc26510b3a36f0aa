'use client';
import clsx from 'clsx';
import { GraduationCap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { KindIcon } from '@/components/ui/kind-icon';
import { objectId, parseId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import type { Explainable } from '@/lib/learn/explainable';
import { explainId } from '@/lib/learn/ids';
import type { Shelf } from '@/lib/learn/learn-view';

/** A low-key style for the inspector, where the link is right below a button. */
const QUIET = 'flex h-7 shrink-0 items-center gap-1.5 text-xs font-medium text-accent hover:underline';

/** Rendered only if the map's subject, or the selected object, is a namespace or an application. */
export function ExplainLink({ of }: { of: keyof Explainable }): ReactNode {
  const location = useLocation();
  const subject = useScreen(({ explainable }) => explainable[of]);
  if (subject === undefined || location.get('tour') === explainId(subject)) return null;
  return (
    <AppLink
      href={location.to('/learn', { tour: explainId(subject) })}
      title={`A short walkthrough of ${parseId(subject).name}`}
      className={of === 'place' ? BUTTON : QUIET}
    >
      <GraduationCap size={14} aria-hidden />
      <span className={clsx(of === 'place' && '@max-4xl:sr-only')}>Explain this</span>
    </AppLink>
  );
}

export function ExplainNamespaces({ shelf: { namespaces, namespaceTotal } }: { shelf: Shelf }): ReactNode {
  const location = useLocation();
  if (namespaceTotal === 0) return <p className="text-muted">No namespace can be seen in this source.</p>;
  return (
    <ul className="flex flex-wrap items-center gap-2">
      {namespaces.map((name) => (
        <li key={name}>
          <AppLink
            href={location.to('/learn', { tour: explainId(objectId(NAMESPACE, null, name)) })}
            className="flex h-8 items-center gap-2 rounded-lg border bg-surface px-3 font-medium shadow-card hover:border-wire"
          >
            <KindIcon kind="Namespace" category="infrastructure" />
            {name}
          </AppLink>
        </li>
      ))}
      {namespaceTotal > namespaces.length && (
        <li className="px-1 text-xs text-muted">
          and {namespaceTotal - namespaces.length} more: choose one at the top of the page, and it comes first here.
        </li>
      )}
    </ul>
  );
}
