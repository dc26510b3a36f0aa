'use client';
import clsx from 'clsx';
import { ChevronRight, Repeat } from 'lucide-react';
import { memo, useEffect, useRef, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { StateGlyph } from '@/components/ui/state-glyph';
import type { ControllerSummary } from '@/lib/analysis/controllers/types';
import { splitKindKey } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import { ControllerDetails } from './controller-details';
import { LivenessLabel, Unknown } from './liveness-label';

export const COLUMNS =
  'grid items-center gap-x-4 px-4 grid-cols-[minmax(0,1fr)_3.5rem_3.5rem] @lg:grid-cols-[minmax(0,3fr)_4.5rem_minmax(0,3fr)_4rem] @5xl:grid-cols-[minmax(0,3fr)_4.5rem_minmax(0,4fr)_minmax(0,4fr)_4rem_4rem]';
/** Columns that are hidden when the inspector narrows the page. */
export const WIDE = 'hidden @5xl:block';
/** The column that a phone has no room for. */
export const MEDIUM = 'hidden @lg:block';

export const ControllerRow = memo(function ControllerRow({ row }: { row: ControllerSummary }): ReactNode {
  const location = useLocation();
  const { key, name, liveness, workloads, process, writes, diverging, writesPerMinute, loops } = row;
  const isOpen = location.get('controller') === key;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isOpen) item.current?.firstElementChild?.scrollIntoView({ block: 'nearest' });
  }, [isOpen]);
  const [workload] = workloads;
  const place = process ?? (workload && `${workload.kind} ${workload.namespace ?? ''}/${workload.name}`);
  const kinds = writes.map(({ kind, objects }) => counted(objects, splitKindKey(kind).kind)).join(', ');
  const [worst] = diverging.worst;
  return (
    <li ref={item} data-controller={key} data-liveness={liveness.state}>
      <AppLink
        href={location.with({ controller: isOpen ? undefined : key })}
        aria-expanded={isOpen}
        className={clsx(COLUMNS, 'min-h-9 py-1 scroll-mb-72 text-xs -outline-offset-2 hover:bg-sunken')}
      >
        <span className="flex min-w-0 items-center gap-1.5">
          <ChevronRight size={14} aria-hidden className={clsx('shrink-0 text-muted', isOpen && 'rotate-90')} />
          <span title={name} className="truncate text-sm font-medium">
            {name}
          </span>
          {loops.length > 0 && (
            <span className="inline-flex shrink-0 items-center gap-1 font-medium text-progressing">
              <Repeat size={12} aria-hidden />
              {counted(loops.length, 'loop')}
            </span>
          )}
        </span>
        {liveness.state === 'unknown' ? <Unknown why={liveness.evidence} /> : <LivenessLabel liveness={liveness} />}
        <span title={place} className={clsx(WIDE, 'text-muted wrap-break-word')}>
          {place ?? <Unknown />}
        </span>
        <span title={kinds} className={clsx(MEDIUM, 'truncate', kinds === '' && 'text-muted')}>
          {kinds || (writesPerMinute ? 'owns no field now' : 'nothing seen')}
        </span>
        <span
          className={clsx('flex items-center justify-end gap-1 tabular-nums', worst ? 'font-medium' : 'text-muted')}
        >
          {worst && <StateGlyph state={worst.state} />}
          {diverging.total.toLocaleString('en-US')}
          <span className="sr-only"> diverging</span>
        </span>
        <span className={clsx(WIDE, 'text-right tabular-nums', !writesPerMinute && 'text-muted')}>
          {writesPerMinute?.toLocaleString('en-US') ?? '–'}
          <span className="sr-only"> writes a minute</span>
        </span>
      </AppLink>
      {isOpen && <ControllerDetails row={row} />}
    </li>
  );
});
