import type { Rule } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import { compareText, listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { figure, heading, list, note, paragraph, type Section, type Text } from './document';

/** What each posture rule could not see, by its name. */
export type RuleCaveats = ReadonlyMap<string, readonly string[]>;

export function postureSection(findings: readonly Finding[], caveats: RuleCaveats, rules: readonly Rule[]): Section {
  const byRule = groupBy(findings, ({ rule }) => rule);
  const quiet = rules
    .filter(({ id: name }) => !byRule.has(name) && !caveats.get(name)?.length)
    .map(({ title }) => title);
  const namespaceOf = ({ object }: Finding): string | undefined => parseId(object).namespace ?? undefined;
  const textOf = (finding: Finding): Text => [namespaceOf(finding)?.concat(': ') ?? '', finding.message];
  return {
    title: 'Posture',
    figures: [figure(findings.length, `${findings.length === 1 ? 'note' : 'notes'} on posture`)],
    blocks: [
      paragraph(
        'Where less is enforced than is declared, or than one might expect. These are no incidents, and Kubernetes’ own components are left out.',
      ),
      ...rules.flatMap(({ id: name, title, summary, help }) => {
        const [found, notes] = [byRule.get(name), (caveats.get(name) ?? []).map(note)];
        if (found === undefined) return notes.length > 0 ? [heading(`${title} (not fully checked)`), ...notes] : [];
        const rest = (others: readonly Finding[]): string => {
          const namespaces = unique(others.map((finding) => namespaceOf(finding) ?? 'the cluster scope')).sort();
          return `in ${listed(namespaces, 5)}`;
        };
        return [
          heading(`${title} (${found.length.toLocaleString('en-US')})`),
          paragraph(`${summary} ${help}`),
          ...list(
            found.toSorted((a, b) => compareText(namespaceOf(a) ?? '', namespaceOf(b) ?? '')),
            textOf,
            { noun: 'finding', most: 15, rest },
          ),
          ...notes,
        ];
      }),
      ...(quiet.length > 0
        ? [heading('Not found in what could be seen'), ...list(quiet, String, { noun: 'rule' })]
        : []),
    ],
  };
}
