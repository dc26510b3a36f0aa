import { RULES } from '@/lib/analysis';
import type { Rule } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { counted } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';

/** Posture must not push the incidents off the screen. */
const MOST_PER_RULE = 10;

/** A heading and the first findings for each rule that has any. */
export function postureText(findings: readonly Finding[], rules: readonly Rule[] = RULES): string {
  const byRule = groupBy(findings, ({ rule }) => rule);
  const lines = rules.flatMap(({ id: name, title }) => {
    const all = byRule.get(name) ?? [];
    if (all.length === 0) return [];
    const rest = all.length - MOST_PER_RULE;
    return [
      `  ${title} (${name})`,
      ...all.slice(0, MOST_PER_RULE).map(({ object, message }) => {
        const { namespace } = parseId(object);
        return `    - ${namespace === null ? '' : `${namespace}: `}${message}`;
      }),
      ...(rest > 0 ? [`    and ${rest.toLocaleString('en-US')} more, which -o json lists`] : []),
    ];
  });
  return [`Posture: ${counted(findings.length, 'note')} on safeguards that are weak or absent.`, ...lines]
    .map(printable)
    .join('\n');
}
