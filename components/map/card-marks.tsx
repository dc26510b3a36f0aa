'use client';
import clsx from 'clsx';
import { Diff } from 'lucide-react';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { KindIcon } from '@/components/ui/kind-icon';
import { StateGlyph } from '@/components/ui/state-glyph';
import { counted } from '@/lib/k8s/text';
import { morePodsOf, MOST_PARTS, partLabel } from '@/lib/views/map/card-face';
import type { Card } from '@/lib/views/map/map-view';

export function PodDots({ pods }: { pods: NonNullable<Card['pods']> }): ReactNode {
  const location = useLocation();
  const rest = morePodsOf(pods);
  return (
    <span className="relative -ml-px flex shrink-0 items-center text-2xs text-muted">
      {pods.dots.map(({ id, name, state, reason }) => (
        <AppLink
          key={id}
          href={location.with({ selected: id })}
          draggable={false}
          data-object-id={id}
          data-state={state}
          aria-label={`Pod ${name}, ${state}`}
          title={`${name}: ${reason ?? state}`}
          className={clsx(
            'grid h-4 w-3 animate-appear place-items-center rounded-sm outline-accent hover:scale-125',
            id === location.get('selected') && 'outline-[1.5px]',
          )}
        >
          <StateGlyph state={state} size={10} />
        </AppLink>
      ))}
      {rest !== undefined && <span className="ml-1 tabular-nums">{rest}</span>}
    </span>
  );
}

/** An icon for each kind of object that only this application uses. */
export function Parts({ parts }: { parts: NonNullable<Card['parts']> }): ReactNode {
  return (
    <span className="relative flex h-4 min-w-4 flex-1 flex-wrap items-center justify-end gap-x-0.5 overflow-hidden">
      {parts.slice(0, MOST_PARTS).map((part) => {
        const { kind, category, missing } = part;
        const label = partLabel(part);
        return (
          <span
            key={label}
            role="img"
            aria-label={label}
            title={label}
            className={clsx(
              'grid size-4 place-items-center',
              missing && 'rounded-sm border border-dashed border-degraded',
            )}
          >
            <KindIcon kind={kind} category={category} size={missing ? 11 : 13} />
          </span>
        );
      })}
    </span>
  );
}

export function DriftMark({ fields }: { fields: number }): ReactNode {
  return (
    <span
      data-drift={fields}
      title={`${counted(fields, 'field')} not as declared`}
      className="absolute -top-1.5 right-2.5 flex h-3.5 items-center gap-0.5 rounded-full border border-tone bg-tint px-1.5 text-[10px] leading-3 font-semibold text-tone tone-drift"
    >
      <Diff size={11} aria-hidden />
      drift
    </span>
  );
}
