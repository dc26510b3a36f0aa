'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { DiffReport, WorkloadCell, WorkloadRow } from '@/lib/analysis/diff/types';
import { counted } from '@/lib/k8s/text';
import { SideLink } from './side-link';

const COLUMNS = {
  Workload: 'w-[20%]',
  Image: 'w-[31%]',
  Replicas: 'w-[11%]',
  'Requests/limits': 'w-[21%]',
  'Config and other': '',
};
const CELL = 'align-top wrap-anywhere sm:px-2 sm:py-2 sm:first:pl-4 sm:last:pr-4';
/** Five columns do not fit a phone, so there each cell is a line of its own, after its column's title. */
const STACKED =
  'max-sm:relative max-sm:block max-sm:pl-28 max-sm:before:absolute max-sm:before:left-0 max-sm:before:font-sans max-sm:before:text-xs max-sm:before:leading-5 max-sm:before:text-muted max-sm:before:content-[attr(data-title)]';

export const SIDE_TONES = { left: 'tone-suspended', right: 'tone-drift' };

/** An equal value is shown once and muted. Where the sides differ, the left is above the right. */
export function WorkloadTable({ report, rows }: { report: DiffReport; rows: readonly WorkloadRow[] }): ReactNode {
  return (
    <table className="w-full table-fixed text-left text-xs leading-5">
      <thead className="border-b text-muted max-sm:hidden">
        <tr>
          {Object.entries(COLUMNS).map(([title, width]) => (
            <th key={title} scope="col" className={clsx(CELL, width, 'py-1! font-medium')}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody className="divide-y">
        {rows.map((row) => (
          <tr key={row.right} data-workload={row.right} className="max-sm:block max-sm:px-4 max-sm:py-2">
            <th scope="row" className={clsx(CELL, 'font-normal max-sm:block')}>
              <SideLink report={report} id={row.right} on="right" />
            </th>
            <Cell title="Image" report={report} cell={row.image} />
            <Cell title="Replicas" report={report} cell={row.replicas} />
            <Cell title="Requests/limits" report={report} cell={row.resources} />
            <td data-title="Config and other" className={clsx(CELL, STACKED)}>
              <Rest row={row} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

type CellProps = { title: keyof typeof COLUMNS; report: DiffReport; cell: WorkloadCell };

function Cell({ title, report, cell }: CellProps): ReactNode {
  const shared = cell.differs ? cell.right.filter((line) => cell.left.includes(line)) : cell.right;
  const own = (on: 'left' | 'right'): ReactNode => {
    const lines = cell[on].filter((line) => !shared.includes(line));
    return (lines.length > 0 ? lines : ['none']).map((line, index) => (
      <p key={index} title={report[on].label} className="relative -ml-1">
        <span className="sr-only">{report[on].label}: </span>
        {on === 'right' && index === 0 && (
          <span aria-hidden className="absolute -left-3 text-muted">
            →
          </span>
        )}
        <span className={clsx('rounded-xs bg-tint box-decoration-clone px-1 text-tone', SIDE_TONES[on])}>{line}</span>
      </p>
    ));
  };
  return (
    <td data-title={title} className={clsx(CELL, STACKED, 'font-mono text-2xs leading-5')}>
      {cell.differs && own('left')}
      {cell.differs && own('right')}
      {(shared.length > 0 || cell.differs ? shared : ['–']).map((line, index) => (
        <p key={index} className="text-muted">
          {line}
        </p>
      ))}
    </td>
  );
}

function Rest({ row: { config, unseenConfig, otherFields } }: { row: WorkloadRow }): ReactNode {
  const differing = [...config, ...(otherFields > 0 ? [counted(otherFields, 'other field')] : [])];
  if (differing.length + unseenConfig.length === 0) return <span className="text-muted">same</span>;
  return (
    <>
      {differing.map((text) => (
        <p key={text} className="font-medium">
          {text}
        </p>
      ))}
      {unseenConfig.map((name) => (
        <p key={name} className="text-muted">
          {name} not compared
        </p>
      ))}
    </>
  );
}
