'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { FilterInput } from '@/components/ui/filter-input';
import { StateLabel } from '@/components/ui/state-label';
import { totalOf } from '@/lib/k8s/state-counts';
import { counted } from '@/lib/k8s/text';
import { STATES, type State } from '@/lib/k8s/vocabulary';
import type { Table } from '@/lib/views/hierarchy/table';

export const GRID_ID = 'object-table';

export function TableFilter({ table }: { table?: Table }): ReactNode {
  const location = useLocation();
  const text = location.get('q') ?? '';
  const hrefFor = (q: string): string => location.with({ q: q || undefined, row: undefined });

  const words = text.split(/\s+/);
  const toggled = (state: State): string => {
    const others = words.filter((word) => !word.startsWith('state:'));
    return (words.includes(`state:${state}`) ? others : [...others, `state:${state}`]).join(' ').trim();
  };
  return (
    <div className="flex min-h-11 shrink-0 flex-wrap items-center gap-1.5 border-b bg-surface px-4 py-2">
      <FilterInput
        placeholder="Filter by name, label, image, IP or host"
        onKeyDown={(event) => {
          if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
          event.preventDefault();
          document.getElementById(GRID_ID)?.focus();
        }}
      />
      {STATES.filter((state) => state !== 'static' && table?.counts[state]).map((state) => {
        const isOn = words.includes(`state:${state}`);
        return (
          <AppLink
            key={state}
            href={hrefFor(toggled(state))}
            aria-current={isOn ? 'true' : undefined}
            className={clsx(
              'flex h-7 items-center rounded-md border px-2 text-xs hover:bg-sunken',
              isOn ? 'border-accent' : 'border-transparent',
            )}
          >
            <StateLabel state={state} count={table?.counts[state]} />
          </AppLink>
        );
      })}
      <span role="status" className="ml-auto text-xs text-muted tabular-nums">
        {table &&
          totalOf(table.matching) < totalOf(table.counts) &&
          `${totalOf(table.matching).toLocaleString('en-US')} of `}
        {table && totalOf(table.counts) > 0 && counted(totalOf(table.counts), 'object')}
      </span>
    </div>
  );
}
