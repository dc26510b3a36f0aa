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
const CELL = 'px-2 py-2 align-top wrap-anywhere first:pl-4 last:pr-4';

export const SIDE_TONES = { left: 'tone-suspended', right: 'tone-drift' };

/** An equal value is shown once and muted. Where the sides differ, the left is above the right. */
export function WorkloadTable({ report, rows }: { report: DiffReport; rows: readonly WorkloadRow[] }): ReactNode {
  return (
    <table className="w-full table-fixed text-left text-xs leading-5">
      <thead className="border-b text-muted">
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
          <tr key={row.right} data-workload={row.right}>
            <th scope="row" className={clsx(CELL, 'font-normal')}>
              <SideLink report={report} id={row.right} on="right" />
            </th>
            <Cell report={report} cell={row.image} />
            <Cell report={report} cell={row.replicas} />
            <Cell report={report} cell={row.resources} />
            <td className={CELL}>
              <Rest row={row} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Cell({ report, cell }: { report: DiffReport; cell: WorkloadCell }): ReactNode {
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
    <td className={clsx(CELL, 'font-mono text-2xs leading-5')}>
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
