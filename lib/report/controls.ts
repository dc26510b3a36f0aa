import type { Rule } from '@/lib/analysis/health/cluster-view';
import { LOOP_RULES } from '@/lib/analysis/loops/loop';
import { controlLabel, CONTROLS_CAVEAT, controlsFor, FRAMEWORKS, type Control } from '@/lib/analysis/posture/controls';
import { groupBy } from '@/lib/k8s/collections';
import { counted } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { aside, code, note, paragraph, strong, table, type Section } from './document';
import type { RuleCaveats } from './posture';
import type { ReportRequest } from './request';

const OTHER_RULES = {
  drift: 'Drift from a declaration',
  fight: 'Writers that fight over a field',
  revert: 'Edits that a controller undid',
};

export function controlsSection(
  findings: readonly Finding[],
  caveats: RuleCaveats,
  { hasAuditLog, hasWatched }: ReportRequest,
  posture: readonly Rule[],
): Section {
  const byRule = groupBy(findings, ({ rule }) => rule);
  const drifts = byRule.get('drift') ?? [];
  const named = drifts.filter(({ audit }) => audit).length;
  const rules = [...Object.entries(OTHER_RULES), ...posture.map(({ id, title }) => [id, title] as const)];
  const rows = [
    ...rules.map(([name, title]) => ({
      label: [strong(title), ...aside(name)],
      result:
        !hasWatched && LOOP_RULES.includes(name)
          ? 'not watched'
          : [
              counted(byRule.get(name)?.length ?? 0, 'finding'),
              ...aside(caveats.get(name)?.length ? 'not fully checked' : ''),
            ],
      controls: controlsFor(name),
    })),
    {
      label: [strong('Changes put down to a user'), ...aside('from the audit log')],
      result: hasAuditLog ? `${named} of ${counted(drifts.length, 'drift finding')}` : 'no audit log was given',
      controls: controlsFor('attribution'),
    },
  ].filter(({ controls }) => controls.length > 0);
  const cited = [
    ...new Map(rows.flatMap(({ controls }) => controls).map((each) => [controlLabel(each), each])).values(),
  ];
  const frameworks = Object.entries(FRAMEWORKS);
  const idsIn = (controls: readonly Control[], key: string): Control[] =>
    controls.filter(({ framework }) => framework === key);
  return {
    title: 'Evidence for controls',
    figures: [],
    blocks: [
      paragraph(CONTROLS_CAVEAT),
      ...table(
        ['Rule', 'Found', ...frameworks.map(([, { name }]) => name)],
        rows,
        ({ label, result, controls }) => [
          label,
          result,
          ...frameworks.map(
            ([key]) =>
              idsIn(controls, key)
                .map(({ id }) => id)
                .join(', ') || '–',
          ),
        ],
        { noun: 'rule' },
      ),
      ...frameworks.flatMap(([key, { name, version }]) => {
        const controls = idsIn(cited, key).sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
        const entries = controls.flatMap(({ id, title }) => [code(id), ` ${title}. `]);
        return controls.length > 0 ? note([strong(`${name} ${version}:`), ' ', ...entries]) : [];
      }),
    ],
  };
}
