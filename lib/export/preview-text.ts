// A preview as text for a terminal, and as a comment on a pull request.
import { diagramOfMap } from './diagram';
import { toMermaid } from './mermaid';
import { fieldLine } from '@/lib/k8s/changes/shown-fields';
import { fullName, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { PreviewChange } from '@/lib/views/preview/plan';
import type { Preview } from '@/lib/views/preview/preview';
import { verdictOf } from '@/lib/views/preview/verdict';
import { code, heading, list, paragraph, strong, type Block, type Text } from '@/lib/report/document';
import { markdownOf } from '@/lib/report/markdown';

const MOST_FIELDS = 5;
/** GitHub takes 65,536 characters in a comment. */
const MOST_ITEMS = 25;

export function previewText(preview: Preview, failures: readonly string[]): string {
  const { introduced, resolved, restarts, changes, unknown } = preview;
  const finding = ({ severity, object, message, location }: Finding): string =>
    `${severity.padEnd(8)} ${placeOf(object)}${message}${location ? ` (${location.file}:${location.line})` : ''}`;
  const change = (each: PreviewChange): string[] => [
    `${each.type.padEnd(8)} ${fullName(each.object)}${reasonOf(each)}`,
    ...each.values.slice(0, MOST_FIELDS).map((value) => `           ${fieldLine(value)}`),
    ...(each.fields.length > MOST_FIELDS ? [`           and ${each.fields.length - MOST_FIELDS} more`] : []),
  ];
  const sections: [string, string[]][] = [
    ['Introduced', introduced.map(finding)],
    ['Resolved', resolved.map(finding)],
    ['Restarts', restarts.map(fullName)],
    ['Changes', changes.flatMap(change)],
    ['Not known', unknown],
  ];
  const blocks = sections.flatMap(([title, lines]) =>
    lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${printable(line)}`)].join('\n') : [],
  );
  return [verdictOf(preview, failures.length === 0), ...blocks].join('\n\n');
}

export function previewMarkdown(preview: Preview, failures: readonly string[]): string {
  const { introduced, resolved, restarts, changes, unknown, map } = preview;
  const section = <T>(title: string, items: readonly T[], textOf: (item: T) => Text): Block[] =>
    items.length > 0 ? [heading(title), ...list(items, textOf, { noun: 'item', most: MOST_ITEMS })] : [];
  const finding = ({ severity, object, message, location }: Finding): Text => [
    strong(severity),
    ` ${placeOf(object)}${message}`,
    ...(location ? [' ', code(`${location.file}:${location.line}`)] : []),
  ];
  const change = (each: PreviewChange): Text => [
    `${each.type} `,
    code(fullName(each.object)),
    reasonOf(each),
    each.fields.length > 0 ? `: ${listed(each.fields, MOST_FIELDS)}` : '',
  ];
  const diagram = diagramOfMap(map);
  const boxes = diagram.boxes.map((box) =>
    map.cards[box.key]?.warning ? { ...box, lines: [...box.lines, 'breaks'], state: 'degraded' as const } : box,
  );
  return [
    markdownOf([
      paragraph([strong('Driftmap preview:'), ` ${verdictOf(preview, failures.length === 0)}`]),
      ...section('Not checked', failures, String),
      ...section('Introduced', introduced, finding),
      ...section('Resolved', resolved, finding),
      ...section('Restarts', restarts, (id) => code(fullName(id))),
    ]),
    ...(boxes.length > 0 ? [`\`\`\`mermaid\n${toMermaid({ ...diagram, boxes })}\`\`\``] : []),
    markdownOf([...section('Changes', changes, change), ...section('Not known', unknown, String)]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Messages omit the namespace, and a drain may affect ten workloads of the same name, so prefix the namespace. */
function placeOf(object: ObjectId): string {
  const { namespace } = parseId(object);
  return namespace === null ? '' : `${namespace}: `;
}

function reasonOf({ through, pruned }: PreviewChange): string {
  return pruned ? ' (pruned)' : through === undefined ? '' : ` (with ${nameWithKind(through)})`;
}
