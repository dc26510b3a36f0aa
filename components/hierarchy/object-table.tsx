'use client';
import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { isShortcut } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useDelayed } from '@/components/ui/use-delayed';
import { own } from '@/lib/k8s/json';
import { totalOf } from '@/lib/k8s/state-counts';
import type { Table } from '@/lib/views/hierarchy/table';
import { GRID_ID } from './table-filter';
import { HeaderRow, ObjectRow, ROW_HEIGHT } from './table-rows';

/**
 * The URL follows the scroll position in steps, which are much smaller than the window of rows that the server sends.
 */
const ROWS_PER_STEP = 20;
/** Safari allows a page about ten changes of URL a second. */
const FOLLOW_EVERY_MS = 120;

/** A virtualized table. The server sends only the rows around the `row=` in the URL. */
export function ObjectTable({ table, title }: { table: Table; title: string }): ReactNode {
  const location = useLocation();
  const scroller = useRef<HTMLDivElement>(null);
  const total = totalOf(table.matching);
  const row = Number(location.get('row') ?? 0);
  const [wanted, setCursor] = useState(row);
  const cursor = Math.min(wanted, total - 1);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoised
  const virtualizer = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialOffset: row * ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 8,
  });

  const scrolledStep = (): number =>
    Math.floor((scroller.current?.scrollTop ?? 0) / ROW_HEIGHT / ROWS_PER_STEP) * ROWS_PER_STEP;
  // Rows that scrolling wrote to the URL, which must not scroll the table back. Other URL changes, such as Back, do.
  const written = useRef(new Set<number>());
  const follow = useDelayed(() => {
    const step = scrolledStep();
    if (step === row && written.current.size === 0) return;
    if (step !== row) written.current.add(step);
    location.go(location.with({ row: step || undefined }), { replace: true });
  }, FOLLOW_EVERY_MS);
  const scrollToUrl = useEffectEvent(() => {
    if (scrolledStep() === row) written.current.clear();
    else if (!written.current.delete(row)) {
      virtualizer.scrollToOffset(row * ROW_HEIGHT);
      setCursor(row);
    }
  });
  useEffect(() => scrollToUrl(), [row]);

  const idAt = (index: number): string | undefined => table.ids[index - table.start];
  const open = (index: number): void => {
    const id = idAt(index);
    setCursor(index);
    if (id !== undefined && id !== location.get('selected')) location.go(location.with({ selected: id }));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget || event.metaKey || event.ctrlKey || event.altKey) return;
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 2;
    const jumps = { PageDown: page, PageUp: -page, End: total, Home: -total };
    const step = isShortcut('nextRow', event)
      ? 1
      : isShortcut('previousRow', event)
        ? -1
        : own<number>(jumps, event.key);
    const id = idAt(cursor);
    if (step !== undefined) {
      const next = Math.max(0, Math.min(total - 1, cursor + step));
      setCursor(next);
      virtualizer.scrollToIndex(next);
    } else if (isShortcut('inspectRow', event)) open(cursor);
    else if (isShortcut('mapRow', event) && id !== undefined) location.go(location.toObject(id));
    else return;
    event.preventDefault();
  };

  const items = virtualizer.getVirtualItems();
  return (
    <div
      ref={scroller}
      id={GRID_ID}
      role="grid"
      tabIndex={0}
      aria-label={title}
      aria-rowcount={total + 1}
      aria-activedescendant={items.some(({ index }) => index === cursor) ? `row-${cursor}` : undefined}
      onScroll={follow.start}
      onKeyDown={onKeyDown}
      className="group/grid min-h-0 grow overflow-y-auto bg-surface text-xs outline-none [overflow-anchor:none]"
    >
      <div role="rowgroup" className="relative" style={{ height: virtualizer.getTotalSize() }}>
        <HeaderRow hasKind={table.kind === undefined} columns={table.columns} />
        {items.map(({ index, start }) => (
          <ObjectRow
            key={index}
            index={index}
            top={start}
            row={table.rows[idAt(index) ?? '']}
            hasKind={table.kind === undefined}
            columns={table.columns}
            isCursor={index === cursor}
            onOpen={() => open(index)}
          />
        ))}
      </div>
    </div>
  );
}
