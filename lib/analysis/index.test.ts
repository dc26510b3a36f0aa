import { expect, it } from 'vitest';
import { toSarif } from '@/lib/export/sarif';
import { clusterOf } from '@/lib/testing/cluster';
import { ANALYSES, RULES } from '.';
import type { DesiredStateProvider } from './drift/providers';
import type { Rule } from './health/cluster-view';
import { findings } from './incidents/findings';

const ID = 'core/ConfigMap/shop/settings';
const settings = (labels: string, mode: string) =>
  `{ apiVersion: v1, kind: ConfigMap, metadata: { name: settings, namespace: shop, labels: ${labels} }, data: { mode: ${mode} } }`;

const noTeam: Rule = {
  id: 'no-team',
  severity: 'warning',
  level: 'object',
  title: 'ConfigMaps of no team',
  summary: 'A ConfigMap has no team label.',
  help: 'Label it.',
  find: ({ topology }) =>
    topology
      .list('core/ConfigMap', null)
      .filter(({ labels }) => labels.team === undefined)
      .map(({ id, name }) => ({ object: id, message: `${name} has no team` })),
};

const safeMode: DesiredStateProvider = {
  ids: () => [ID],
  has: (_, id) => id === ID,
  declarationOf: (_, id) =>
    id === ID
      ? {
          source: { type: 'file', file: 'policy', line: 1 },
          object: { apiVersion: 'v1', kind: 'ConfigMap', data: { mode: 'safe' } },
        }
      : undefined,
};

it('takes a rule from outside into the findings and SARIF, and keeps it current', () => {
  const plugins = [...ANALYSES, { name: 'toy', rules: [noTeam] }];
  const { read, upsert } = clusterOf(settings('{}', 'safe'), { plugins });
  const found = findings(read(), []);
  expect(found).toMatchObject([{ id: `no-team ${ID}`, severity: 'warning', message: 'settings has no team' }]);
  expect(read().findingsOf(ID)).toHaveLength(1);
  expect(JSON.stringify(toSarif(found, '1', [], read().rules))).toContain('Label it.');
  upsert(settings('{ team: a }', 'safe'));
  expect(findings(read(), [])).toEqual([]);
});

it('takes a source of desired state from outside, and reports drift from it', () => {
  const plugins = [{ name: 'toy', desiredState: [safeMode] }, ...ANALYSES];
  const { read, upsert, remove } = clusterOf(settings('{}', 'safe'), { plugins });
  expect(findings(read(), [])).toEqual([]);
  upsert(settings('{}', 'fast'));
  expect(findings(read(), [])).toMatchObject([{ rule: 'drift', field: 'data.mode', declared: 'safe', live: 'fast' }]);
  remove(ID);
  expect(findings(read(), [])).toMatchObject([
    { message: expect.stringContaining('does not exist, but policy declares it') },
  ]);
});

it('has no two rules with one id', () => {
  expect(new Set(RULES.map(({ id }) => id)).size).toBe(RULES.length);
});
