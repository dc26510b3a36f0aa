'use client';
import clsx from 'clsx';
import { ArrowDown, ArrowUp, Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { AppLink } from '@/components/navigation/app-link';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { KindIcon } from '@/components/ui/kind-icon';
import { StateLabel } from '@/components/ui/state-label';
import { unique } from '@/lib/k8s/collections';
import type { CustomColumn } from '@/lib/views/hierarchy/custom-columns';
import { DEFAULT_SORT, type Column } from '@/lib/views/hierarchy/query';
import type { Row } from '@/lib/views/hierarchy/table';

export const ROW_HEIGHT = 32;

const ROW = 'flex w-full items-center gap-3 border-b pr-2 pl-4';
const CELLS = {
  name: 'min-w-0 flex-[5]',
  kind: 'hidden min-w-0 flex-[2.5] @lg:block',
  namespace: 'hidden min-w-22 flex-[2] @lg:block',
  state: 'w-24 shrink-0',
  summary: 'hidden min-w-0 flex-[5] @4xl:block',
  age: 'hidden w-11 shrink-0 @md:block',
  map: 'w-6 shrink-0',
};

type Layout = { hasKind: boolean; columns?: readonly CustomColumn[] };

/** Widths are fixed, since columns sized by their text would shift with every change of state. */
function customCell({ isShort }: CustomColumn): string {
  return clsx('hidden min-w-0 truncate @5xl:block', isShort ? 'flex-[1.5]' : 'flex-[3.5]');
}

export function HeaderRow({ hasKind, columns = [] }: Layout): ReactNode {
  return (
    <div
      role="row"
      aria-rowindex={1}
      style={{ height: ROW_HEIGHT }}
      className={clsx(ROW, 'sticky top-0 z-[1] bg-canvas font-medium text-muted')}
    >
      <SortHeader column="name" />
      {hasKind && <SortHeader column="kind" />}
      <SortHeader column="namespace" />
      <SortHeader column="state" />
      {columns.map((column, index) => (
        <span key={index} role="columnheader" title={column.name} className={customCell(column)}>
          {column.name}
        </span>
      ))}
      <span role="columnheader" className={CELLS.summary}>
        Summary
      </span>
      <SortHeader column="age" />
      <span role="columnheader" className={CELLS.map}>
        <span className="sr-only">Map</span>
      </span>
    </div>
  );
}

function SortHeader({ column }: { column: Column }): ReactNode {
  const location = useLocation();
  const isSorted = (location.get('sort') ?? DEFAULT_SORT) === column;
  const isDescending = location.get('order') === 'desc';
  const Arrow = isDescending ? ArrowDown : ArrowUp;
  return (
    <span
      role="columnheader"
      aria-sort={isSorted ? (isDescending ? 'descending' : 'ascending') : undefined}
      className={CELLS[column]}
    >
      <AppLink
        href={location.with({ sort: column, order: isSorted && !isDescending ? 'desc' : undefined, row: undefined })}
        className={clsx('flex items-center gap-1 capitalize hover:text-ink', isSorted && 'text-ink')}
      >
        {column}
        {isSorted && <Arrow size={12} aria-hidden className="shrink-0" />}
      </AppLink>
    </span>
  );
}

type Props = Layout & { index: number; top: number; row?: Row; isCursor: boolean; onOpen: () => void };

/** Without a `row`, renders a placeholder for a row that is loading. */
export function ObjectRow({ index, top, row, hasKind, columns, isCursor, onOpen }: Props): ReactNode {
  const isSelected = useLocation().get('selected') === (row?.node.id ?? null);
  return (
    <div
      id={`row-${index}`}
      role="row"
      aria-rowindex={index + 2}
      aria-selected={isSelected}
      data-object-id={row?.node.id}
      data-state={row?.node.state}
      onClick={onOpen}
      style={{ top, height: ROW_HEIGHT }}
      className={clsx(
        ROW,
        'absolute cursor-pointer -outline-offset-2 outline-accent',
        isSelected ? 'bg-tint tone-accent' : 'hover:bg-canvas',
        isCursor && 'group-focus-visible/grid:outline-2',
      )}
    >
      {row ? (
        <Cells row={row} hasKind={hasKind} columns={columns} />
      ) : (
        <span role="gridcell" aria-label="Loading" className="h-2 w-56 rounded bg-sunken" />
      )}
    </div>
  );
}

function Cells({ row: { node, createdAt, by, cells = [] }, hasKind, columns = [] }: Layout & { row: Row }): ReactNode {
  const location = useLocation();
  const summary = unique([node.reason, node.summary, by]).filter(Boolean).join(' · ');
  return (
    <>
      <span role="gridcell" title={node.name} className={clsx(CELLS.name, 'flex items-center gap-2')}>
        <KindIcon kind={node.kind} category={node.category} />
        {/* Sibling pods differ only at the end, so a narrow table gives a name two lines. */}
        <span className="text-sm font-medium @max-lg:line-clamp-2 @max-lg:text-xs @max-lg:leading-3.5 @max-lg:break-all @lg:truncate">
          {node.name}
        </span>
      </span>
      {hasKind && (
        <span
          role="gridcell"
          title={`${node.kind} (${node.group})`}
          className={clsx(CELLS.kind, 'truncate text-muted')}
        >
          {node.kind}
        </span>
      )}
      <span role="gridcell" className={clsx(CELLS.namespace, 'truncate text-muted')}>
        {node.namespace}
      </span>
      <span role="gridcell" className={clsx(CELLS.state, 'flex')}>
        <StateLabel state={node.state} />
      </span>
      {columns.map((column, index) => (
        <span key={index} role="gridcell" title={cells[index]} className={customCell(column)}>
          {cells[index]}
        </span>
      ))}
      <span role="gridcell" title={summary} className={clsx(CELLS.summary, 'truncate text-muted')}>
        {summary}
      </span>
      <span role="gridcell" className={clsx(CELLS.age, 'text-muted')}>
        {createdAt !== undefined && <Age time={createdAt} />}
      </span>
      <span role="gridcell" className={CELLS.map}>
        <AppLink
          href={location.toObject(node.id)}
          tabIndex={-1}
          aria-label={`Show ${node.name} on the map`}
          title={withKey('Show on the map', 'mapRow')}
          className="grid size-6 place-items-center rounded-md text-wire hover:bg-sunken hover:text-ink"
        >
          <Waypoints size={13} aria-hidden />
        </AppLink>
      </span>
    </>
  );
}
