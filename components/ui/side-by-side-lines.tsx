import clsx from 'clsx';
import { diffArrays } from 'diff';
import type { ReactNode } from 'react';
import { stringify } from 'yaml';
import type { Json } from '@/lib/k8s/json';
import { counted } from '@/lib/k8s/text';

/** A side with no value says why, as "not declared" does. */
type DiffSide = { title: string; value: Json | undefined; otherwise: string };

type Row = { before?: string; after?: string; isChanged: boolean } | { skipped: number };

const CONTEXT_LINES = 2;
const MOST_ROWS = 60;
/** With more edits than this, diffing would block the page for seconds. */
const MOST_EDITS = 1000;

export function SideBySideLines({ before, after }: { before: DiffSide; after: DiffSide }): ReactNode {
  const rows = rowsOf(linesOf(before.value, after.value), linesOf(after.value, before.value));
  const shown = rows.length > 0 ? rows.slice(0, MOST_ROWS) : [{ isChanged: true }];
  return (
    <div className="grid grid-cols-2 overflow-hidden rounded-md border text-xs">
      {[before, after].map(({ title }, index) => (
        <p
          key={index}
          className={clsx('truncate bg-canvas px-2.5 text-2xs leading-5 text-muted', index > 0 && 'border-l')}
        >
          {title}
        </p>
      ))}
      {shown.map((row: Row, index) =>
        'skipped' in row ? (
          <Omitted key={index}>{counted(row.skipped, 'equal line')}</Omitted>
        ) : (
          <div key={index} className="contents">
            <Cell
              text={row.before}
              note={index === 0 && before.value === undefined && before.otherwise}
              tone={row.isChanged && 'tone-suspended'}
            />
            <Cell
              text={row.after}
              note={index === 0 && after.value === undefined && after.otherwise}
              tone={row.isChanged && 'tone-drift'}
              className="border-l"
            />
          </div>
        ),
      )}
      {rows.length > MOST_ROWS && <Omitted>and {counted(rows.length - MOST_ROWS, 'more line')}</Omitted>}
    </div>
  );
}

type CellProps = { text?: string; note: string | false; tone: string | false; className?: string };

function Cell({ text, note, tone, className }: CellProps): ReactNode {
  const look =
    text === undefined ? 'text-muted italic' : ['font-mono whitespace-pre-wrap', tone && [tone, 'bg-tint text-tone']];
  return <p className={clsx('min-h-6 px-2.5 py-0.5 leading-5 wrap-anywhere', look, className)}>{text ?? note}</p>;
}

function Omitted({ children }: { children: ReactNode }): ReactNode {
  return <p className="col-span-2 bg-canvas text-center text-2xs leading-5 text-muted">{children}</p>;
}

function linesOf(value: Json | undefined, other: Json | undefined): string[] {
  if (value === undefined) return [];
  // Strings are shown unquoted, unless that would hide the difference: "1" against 1, or a trailing newline.
  const isAmbiguous =
    value === '' ||
    (other !== undefined &&
      (typeof other !== 'string' || (typeof value === 'string' && other.trim() === value.trim())));
  if (typeof value === 'string' && isAmbiguous) return [JSON.stringify(value)];
  return (typeof value === 'string' ? value : stringify(value, { lineWidth: 0 })).replace(/\n$/, '').split('\n');
}

function rowsOf(before: string[], after: string[]): Row[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (parts === undefined) return paired(before, after);
  return parts.flatMap(({ added, removed, value }, index): Row[] => {
    const next = parts[index + 1];
    if (removed) return paired(value, next?.added ? next.value : []);
    if (added) return parts[index - 1]?.removed ? [] : paired([], value);
    const equal = value.map((line) => ({ before: line, after: line, isChanged: false }));
    const skipped = equal.length - 2 * CONTEXT_LINES;
    return skipped > 1 ? [...equal.slice(0, CONTEXT_LINES), { skipped }, ...equal.slice(-CONTEXT_LINES)] : equal;
  });
}

function paired(before: string[], after: string[]): Row[] {
  const length = Math.max(before.length, after.length);
  return Array.from({ length }, (_, index) => ({ before: before[index], after: after[index], isChanged: true }));
}
