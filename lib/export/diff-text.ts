// A comparison for a terminal.
import type { DiffField, DiffReport, WorkloadCell, WorkloadRow } from '@/lib/analysis/diff/types';
import { workloadDiffers } from '@/lib/analysis/diff/workloads';
import type { Json } from '@/lib/k8s/json';
import { printable } from '@/lib/k8s/printable';
import { counted, excerpt } from '@/lib/k8s/text';
import { diffHeadline, diffName } from '@/lib/views/diff-summary';

const LONGEST_VALUE = 100;
export const WORKLOAD_COLUMNS = ['Workload', 'Image', 'Replicas', 'Resources (request/limit)', 'Config', 'Other'];

export function diffText(report: DiffReport): string {
  const { left, right, onlyLeft, onlyRight, different } = report;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)].map(printable).join('\n')] : [];
  const rows = report.workloads.filter(workloadDiffers).map((row) => workloadCells(report, row));
  const arrow = `(${left.label} → ${right.label})`;
  return [
    printable(diffHeadline(report)),
    ...section(`Workloads ${arrow}`, rows.length > 0 ? aligned([WORKLOAD_COLUMNS, ...rows]) : []),
    ...section(
      `Only in ${left.label}`,
      onlyLeft.map((id) => diffName(report, id)),
    ),
    ...section(
      `Only in ${right.label}`,
      onlyRight.map((id) => diffName(report, id)),
    ),
    ...section(
      `Fields ${arrow}`,
      different.flatMap((pair) => [
        diffName(report, pair.right),
        ...pair.fields.map((field) => `  ${field.field}: ${valuesOf(field).join(' → ')}`),
      ]),
    ),
  ].join('\n\n');
}

export function workloadCells(report: DiffReport, row: WorkloadRow): string[] {
  const config = [...row.config, ...row.unseenConfig.map((name) => `${name} (not compared)`)];
  return [
    diffName(report, row.right),
    ...[row.image, row.replicas, row.resources].map(cellText),
    config.join(', ') || 'same',
    row.otherFields > 0 ? counted(row.otherFields, 'field') : 'same',
  ];
}

/** Left, then right. A long value is cut around the place where the two first differ. */
export function valuesOf({ left, right }: DiffField): [string, string] {
  const quote = (value: Json | undefined, other: Json | undefined): string =>
    value === undefined ? 'not set' : excerpt(JSON.stringify(value), JSON.stringify(other ?? ''), LONGEST_VALUE);
  return [quote(left, right), quote(right, left)];
}

function cellText({ left, right, differs }: WorkloadCell): string {
  const apart = (lines: string[], others: string[]): string =>
    lines.filter((line) => !others.includes(line)).join('; ') || 'none';
  if (differs) return `${apart(left, right)} → ${apart(right, left)}`;
  return [...left, ...right].some((line) => line.includes('autoscaled')) ? 'autoscaled' : 'same';
}

function aligned(rows: readonly string[][]): string[] {
  const widths = WORKLOAD_COLUMNS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
