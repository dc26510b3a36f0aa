import type { Decision } from '@/lib/analysis/posture/network/policy-evaluator';
import type { Path, Reach } from '@/lib/analysis/posture/network/reach';
import { isObjectId, parseId } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { listed } from '@/lib/k8s/text';

/** The answer, then what decides it at each end. */
export function reachText({ message, paths, caveats }: Reach): string {
  const blocks = [[`${message}.`], ...paths.map(pathLines), caveats];
  return blocks.map((lines) => lines.map(printable).join('\n')).join('\n\n');
}

function pathLines({ from, to, port, egress, ingress }: Path): string[] {
  const names = (ends: string[]): string => listed(ends.map((end) => (isObjectId(end) ? parseId(end).name : end)));
  const decisionLines = (label: string, { verdict, reason, policies }: Decision): string[] => [
    `  ${label.padEnd(9)}${verdict.padEnd(9)}${reason}`,
    ...policies.map(({ id, field }) => {
      const { kind, namespace, name } = parseId(id);
      return `${' '.repeat(20)}${kind} ${namespace === null ? '' : `${namespace}/`}${name}, ${field}`;
    }),
  ];
  return [
    `${names(from)} to ${names(to)} on ${port}`,
    ...decisionLines('egress', egress),
    ...decisionLines('ingress', ingress),
  ];
}
