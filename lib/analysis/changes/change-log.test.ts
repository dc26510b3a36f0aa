import { describe, expect, it } from 'vitest';
import { make } from '@/lib/analysis/incidents/root-cause/testing/objects';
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
