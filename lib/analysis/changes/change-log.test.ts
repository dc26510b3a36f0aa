import { describe, expect, it } from 'vitest';
import { make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { CONFIG_MAP } from '@/lib/k8s/kind-keys';
import { formatDigest, REDACTED } from '@/lib/k8s/redaction';
import { EVERYTHING } from '@/lib/k8s/scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { changeBetween } from './change';
import { ChangeLog, loggedChanges } from './change-log';

const ID = 'core/Secret/shop/db';
const secret = (digit: string) =>
  make(
    'v1',
    'Secret',
    'shop/db',
    { data: { user: formatDigest('ab', '0'.repeat(32)), password: formatDigest('ab', digit.repeat(32)) } },
    { uid: digit },
  );

describe('a Secret that is deleted and made again', () => {
  const ROTATED = [{ type: 'created', fields: [{ field: 'data.password', before: REDACTED, after: REDACTED }] }];
  const changesIn = ({ reader }: ReturnType<typeof clusterOf>) =>
    loggedChanges(reader.read(EVERYTHING, NOW).topology, ID);

  it('is one change, of the keys that differ', () => {
    const cluster = clusterOf([secret('1')]);
    cluster.remove(ID);
    cluster.upsert([secret('2')]);
    expect(changesIn(cluster)).toMatchObject(ROTATED);
  });

  it('is so in history too', () => {
    const cluster = clusterOf([secret('2')]);
    const policy = { isPersonsTool: () => false };
    const stored = [
      changeBetween(ID, secret('1'), undefined, 1, policy),
      changeBetween(ID, undefined, secret('2'), 2, policy),
    ];
    cluster.graph.index(ChangeLog).restore(stored.flatMap((change) => change ?? []));
    expect(changesIn(cluster)).toMatchObject(ROTATED);
  });
});

describe('a change that arrives while its watch is behind', () => {
  const settings = (mode: string) => make('v1', 'ConfigMap', 'shop/settings', { data: { mode } });
  const SETTINGS = 'core/ConfigMap/shop/settings';

  it('is logged at once, and only once when history brings it too', () => {
    const { graph, upsert } = clusterOf([settings('a')]);
    graph.apply({ type: 'coverage', coverage: { kind: CONFIG_MAP, namespace: null, status: 'stale' } }, NOW);
    upsert([settings('b')], NOW + 1000);
    const log = graph.index(ChangeLog);
    const logged = [{ fields: [{ field: 'data.mode', before: 'a', after: 'b' }] }];
    expect(log.of(SETTINGS)).toMatchObject(logged);
    const stored = changeBetween(SETTINGS, settings('a'), settings('b'), NOW + 1005, { isPersonsTool: () => false });
    log.restore(stored ? [stored] : []);
    expect(log.of(SETTINGS)).toMatchObject(logged);
  });
});
