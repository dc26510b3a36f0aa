import type { WhoCanReport } from '@/lib/analysis/rbac/ask';
import type { Grant } from '@/lib/analysis/rbac/bindings';
import type { HeldRole, IdentityReport } from '@/lib/analysis/rbac/identity-report';
import { ruleLines } from '@/lib/analysis/rbac/rule-lines';
import type { Holder, Question } from '@/lib/analysis/rbac/who-can';
import { fullName, nameWithKind } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { counted, listed } from '@/lib/k8s/text';
import { resourceLabel } from '@/lib/kinds/security/resource-rules';

export function whoCanText({ question, subjects, namedOnly, note }: WhoCanReport): string {
  const who =
    subjects.length === 0 ? 'No binding that was seen lets anyone' : `${counted(subjects.length, 'subject')} can`;
  return paragraphs([
    [`${who} ${describe(question)}.`],
    table(subjects),
    namedOnly.length === 0 ? [] : [`${counted(namedOnly.length, 'other')} can for some names only.`],
    table(namedOnly),
    [note],
  ]);
}

export function identityText({ subject, roles, bypassesRbac, note }: IdentityReport): string {
  const holds = roles.length === 0 ? 'holds no role that was seen' : `holds ${counted(roles.length, 'role')}`;
  return paragraphs([
    [`${fullName(subject)} ${bypassesRbac ? `may do anything, without RBAC being asked. It also ${holds}` : holds}.`],
    ...roles.map(roleLines),
    [note],
  ]);
}

function describe(question: Question): string {
  if ('path' in question) return `${question.verb} ${question.path}`;
  const { verb, group, resource, subresource, name, namespaces } = question;
  const what = resourceLabel(group, subresource ? `${resource}/${subresource}` : resource);
  const somewhere = namespaces === 'any' ? 'at least one namespace' : namespaces.join(' or ');
  return `${verb} ${what}${name === undefined ? '' : ` named ${name}`} ${somewhere ? `in ${somewhere}` : 'cluster-wide'}`;
}

function table(holders: readonly Holder<Grant & { names?: string[] }>[]): string[] {
  if (holders.length === 0) return [];
  const hasNames = holders.some(({ via }) => via.some(({ names }) => names));
  const header = ['SUBJECT', 'WHERE', 'BINDING', 'ROLE', ...(hasNames ? ['NAMES'] : [])];
  const rows = holders.flatMap(({ id, via }) =>
    via.map(({ binding, role, namespace, names }) => [
      fullName(id),
      namespace ?? 'cluster-wide',
      nameWithKind(binding),
      nameWithKind(role),
      ...(names ? [names.join(', ')] : []),
    ]),
  );
  const cells = [header, ...rows].map((row) => row.map(printable));
  const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

function roleLines({ role, through, via, rules }: HeldRole): string[] {
  const where = via.map(
    ({ binding, namespace }) =>
      `${namespace === null ? 'cluster-wide' : `in ${namespace}`} by ${nameWithKind(binding)}`,
  );
  return [
    `${nameWithKind(role)}, ${listed(where, Infinity)}${through === undefined ? '' : `, as one of ${nameWithKind(through)}`}`,
    ...ruleLines(rules).flatMap(({ verbs, groups }) => [
      `  ${verbs}`,
      ...groups.map(({ group, targets }) => `    ${group}: ${targets.join(', ')}`),
    ]),
  ];
}

function paragraphs(blocks: readonly string[][]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n');
}
