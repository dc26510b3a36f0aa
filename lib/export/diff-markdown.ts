import type { DiffReport } from '@/lib/analysis/diff/types';
import { workloadDiffers } from '@/lib/analysis/diff/workloads';
import type { ObjectId } from '@/lib/k8s/identity';
import { code, heading, list, note, paragraph, strong, table, type Block } from '@/lib/report/document';
import { markdownOf } from '@/lib/report/markdown';
import { diffHeadline, diffName } from '@/lib/views/diff-summary';
import { valuesOf, workloadCells, WORKLOAD_COLUMNS } from './diff-text';

const MOST_FIELDS = 200;

/** A comparison as a pull request comment. */
export function diffMarkdown(report: DiffReport): string {
  const { left, right } = report;
  const titled = (title: string, blocks: Block[]): Block[] => (blocks.length > 0 ? [heading(title), ...blocks] : []);
  const only = (label: string, ids: readonly ObjectId[]): Block[] =>
    titled(
      `Only in ${label}`,
      list(ids, (id) => diffName(report, id), { noun: 'object' }),
    );
  const workloads = report.workloads.filter(workloadDiffers);
  const fields = report.different.flatMap((pair) => pair.fields.map((field) => ({ id: pair.right, ...field })));
  return markdownOf([
    heading(`${left.label} compared with ${right.label}`),
    paragraph(strong(diffHeadline(report))),
    ...[...report.unchecked, ...report.notes].map(note),
    ...titled(
      'Workloads',
      table(WORKLOAD_COLUMNS, workloads, (row) => workloadCells(report, row), { noun: 'workload' }),
    ),
    ...only(left.label, report.onlyLeft),
    ...only(right.label, report.onlyRight),
    ...titled(
      'Fields',
      table(
        ['Object', 'Field', left.label, right.label],
        fields,
        (field) => [diffName(report, field.id), code(field.field), ...valuesOf(field).map(code)],
        { noun: 'field', most: MOST_FIELDS },
      ),
    ),
  ]);
}
