import type { DescribedChange } from '@/lib/analysis/changes/describe';
import { fieldLine } from '@/lib/k8s/changes/shown-fields';
import { parseId } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { counted } from '@/lib/k8s/text';

const MOST_FIELDS = 5;
const INDENT = ' '.repeat('2026-01-31T12:00:00Z  '.length);

export function changesText(changes: readonly DescribedChange[]): string {
  const lines = changes.flatMap(({ object, at, summary, values, fromManagedFields }) => {
    const { namespace } = parseId(object);
    const more = values.length - MOST_FIELDS;
    return [
      `${at.slice(0, 19)}Z  ${namespace === null ? '' : `${namespace}: `}${summary}`,
      ...values.slice(0, MOST_FIELDS).map((value) => INDENT + fieldLine(value, fromManagedFields)),
      ...(more > 0 ? [`${INDENT}and ${counted(more, 'more field')}`] : []),
    ];
  });
  return lines.map(printable).join('\n');
}
