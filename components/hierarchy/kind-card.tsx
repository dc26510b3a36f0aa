'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { KindIcon } from '@/components/ui/kind-icon';
import { TONES } from '@/components/ui/tone';
import { splitKindKey } from '@/lib/k8s/identity';
import { totalOf, worstOf } from '@/lib/k8s/state-counts';
import type { KindCount } from '@/lib/views/hierarchy/census';
import { ASIDES } from '@/lib/views/hierarchy/glossary';
import type { PlacedCard } from '@/lib/views/hierarchy/placement';
import { KindCountLine } from './kind-count';
import { useHierarchyLinks } from './use-hierarchy-links';

const ROOM_FOR_MEANING = 60;
const ROOM_FOR_ASIDE = 620;

type Props = {
  card: PlacedCard;
  count: KindCount;
  /** The kind belongs to another category than the diagram. */ isGuest: boolean;
};

export function KindCard({ card: { kind, label, meaning, box }, count, isGuest }: Props): ReactNode {
  const links = useHierarchyLinks();
  const isEmpty = totalOf(count.counts) === 0;
  const state = worstOf(count.counts);
  const isLoud = !isGuest && (state === 'degraded' || state === 'progressing');
  return (
    <AppLink
      href={links.table(count.category, kind)}
      title={`${splitKindKey(kind).kind}: ${meaning}`}
      data-kind={kind}
      data-sight={count.sight}
      data-state={isEmpty ? undefined : state}
      style={{ left: box.x, top: box.y, width: box.width, height: box.height }}
      className={clsx(
        'absolute flex items-center gap-3 rounded-lg border pr-1.5 pl-2.5 hover:border-accent',
        isLoud && ['border-tone bg-tint', TONES[state]],
        !isLoud && (isEmpty || isGuest ? 'border-line-strong/60' : 'border-line-strong bg-surface shadow-card'),
      )}
    >
      <span className="flex min-w-0 grow flex-col gap-px">
        <span className={clsx('flex items-center gap-1.5 text-xs', isEmpty ? 'text-muted' : 'font-semibold')}>
          <span className={clsx(isEmpty && 'opacity-60')}>
            <KindIcon kind={splitKindKey(kind).kind} category={count.category} />
          </span>
          <span className={clsx('truncate', label.length > 20 && 'text-2xs tracking-tight')}>{label}</span>
        </span>
        {box.height >= ROOM_FOR_MEANING && (
          <span className="truncate text-2xs text-muted">
            {isGuest ? <span className="italic">from {count.category}</span> : meaning}
          </span>
        )}
        <KindCountLine count={count} />
      </span>
      {!isGuest && box.width >= ROOM_FOR_ASIDE && <Aside label={label} />}
    </AppLink>
  );
}

function Aside({ label }: Pick<PlacedCard, 'label'>): ReactNode {
  const aside = ASIDES[label];
  if (aside === undefined) return null;
  return (
    <span className="mr-1 flex shrink-0 items-center gap-1.5 text-2xs text-muted">
      {aside.verb}
      {Object.entries(aside.parts).map(([name, purpose]) => (
        <span key={name} className="rounded-md bg-sunken px-2 py-1">
          <span className="font-medium text-ink">{name}</span> {purpose}
        </span>
      ))}
    </span>
  );
}
