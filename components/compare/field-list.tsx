'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { FieldPath } from '@/components/timeline/field-diffs';
import { SideBySide } from '@/components/ui/side-by-side';
import type { DiffField, DiffPair, DiffReport } from '@/lib/analysis/diff/types';
import type { Json } from '@/lib/k8s/json';
import { SideLink } from './side-link';
import { SIDE_TONES } from './workload-table';

const LONGEST_INLINE = 120;
const ROW = 'grid grid-cols-[minmax(0,5fr)_minmax(0,3fr)_minmax(0,3fr)] gap-x-4 px-4';

/** The fields of each pair of objects, in a column for each side. */
export function FieldList({ report, pairs }: { report: DiffReport; pairs: readonly DiffPair[] }): ReactNode {
  return (
    <>
      <div aria-hidden className={clsx(ROW, 'border-b py-1 text-xs leading-5 font-medium text-muted')}>
        <span>Field</span>
        <span className="truncate">{report.left.label}</span>
        <span className="truncate">{report.right.label}</span>
      </div>
      <ul className="divide-y text-xs leading-5">
        {pairs.map(({ right, fields }) => (
          <li key={right} data-difference="changed" className="py-2">
            <p className="px-4">
              <SideLink report={report} id={right} on="right" />
            </p>
            {fields.map((field) => (
              <Row key={field.field} report={report} field={field} />
            ))}
          </li>
        ))}
      </ul>
    </>
  );
}

function Row({ report, field }: { report: DiffReport; field: DiffField }): ReactNode {
  const { left, right } = field;
  const sideOf = (on: 'left' | 'right') =>
    ({ title: report[on].label, value: field[on], otherwise: 'not set' }) as const;
  return (
    <div data-field={field.field} className={clsx(ROW, 'pt-1 wrap-anywhere')}>
      <p className="pl-6 font-mono text-2xs leading-5">
        <FieldPath field={field.field} />
      </p>
      {isShort(left) && isShort(right) ? (
        (['left', 'right'] as const).map((on) => (
          <p key={on}>
            <span className="sr-only">{report[on].label}: </span>
            {field[on] === undefined ? (
              <i className="text-muted">not set</i>
            ) : (
              <span
                className={clsx(
                  'rounded-xs bg-tint box-decoration-clone px-1 font-mono text-2xs text-tone',
                  SIDE_TONES[on],
                )}
              >
                {textOf(field[on], on === 'left' ? right : left)}
              </span>
            )}
          </p>
        ))
      ) : (
        <div className="col-span-2 -mx-2 pb-1">
          <SideBySide before={sideOf('left')} after={sideOf('right')} />
        </div>
      )}
    </div>
  );
}

function isShort(value: Json | undefined): boolean {
  return typeof value === 'string'
    ? value.length <= LONGEST_INLINE && !value.includes('\n')
    : typeof value !== 'object';
}

/** Quotes a value where plain text would hide the difference: "80" against 80, an empty string, or a trailing space. */
function textOf(value: Json, other: Json | undefined): string {
  const isClear = other === undefined || typeof other === 'string';
  return typeof value === 'string' && value !== '' && value === value.trim() && isClear ? value : JSON.stringify(value);
}
