import { describe, expect, it } from 'vitest';
import type { JsonAnswers } from '@/lib/api/answers';
import { Field } from '@/lib/k8s/field';
import { isDigest } from '@/lib/k8s/redaction';
import { EVERYTHING } from '@/lib/k8s/scope';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import { overview, type Overview } from '@/lib/views/overview';
import type { Timeline } from '@/lib/views/timeline/timeline';
import { iso } from '@/server/history/testing/watched';
import { drain } from '@/server/sources/files/testing/drain';
import { DEMO_PAST_MS, openDemo } from './demo';
import { jumpingClock } from './testing/clock';
import { served } from './testing/reopened';

const deployment = (name: string) => `apps/Deployment/shop/${name}`;
const troubles = ({ incidents }: Overview) =>
  incidents.map(({ rule, culprit }) => `${rule} ${culprit.id.replace(/(?<=^core\/Pod\/shop\/[a-z]+)-.*/, '')}`).sort();
const NEVER_MENDED = [
  'degraded core/Pod/shop/reviews',
  `drift ${deployment('cart')}`,
  'fight core/ConfigMap/shop/feature-flags',
  'missing-reference core/ConfigMap/shop/recommendations-config',
  `stale-config ${deployment('catalog')}`,
];

describe('the bundled demo', () => {
  it('is whole, and holds digests in place of Secret values', async () => {
    const { objects, problems, source } = await drain(await openDemo({ clock: jumpingClock() }));
    const values = objects
      .filter(({ kind }) => kind === 'Secret')
      .flatMap((secret) => Object.values(new Field(secret).get('data').stringMap));
    expect([source.info.type, problems]).toEqual(['recording', []]);
    expect(values.length).toBeGreaterThan(0);
    expect(values.filter((value) => !isDigest(value))).toEqual([]);
  });

  it('opens on a rollout, a broken reference, a hand edit and a fight, in all seven categories', async () => {
    const { engine, ask } = await served(await openDemo({ clock: { ...jumpingClock(), sleep: untilAborted } }));
    const db = engine.read(EVERYTHING);
    const opening = overview(db, undefined);
    expect(troubles(opening)).toEqual(expect.arrayContaining(NEVER_MENDED));
    // A new user's first click is on a problem that stays.
    expect(opening.incidents[0]?.suspects?.[0]?.undo).toBe('helm -n shop rollback reviews 1');
    expect(opening.progressing.map(({ id }) => id)).toContain(deployment('web'));
    expect(db.node(deployment('payments')).state).toBe('degraded');
    const categories = db.topology.everythingIn('shop').map(({ kindKey }) => db.category(kindKey));
    expect(new Set(categories)).toEqual(new Set(CATEGORIES));
    const { window } = await ask<Timeline>('timeline');
    expect(window.to - window.from).toBe(DEMO_PAST_MS);
  });

  it('has releases, and a staging namespace that differs from the shop in a few ways', async () => {
    const { ask } = await served(await openDemo({ past: Infinity }));
    const { releases } = await ask<JsonAnswers['releases']>('releases');
    expect(releases.map(({ node, tool, drifted }) => [tool, node.name, node.namespace, drifted]).sort()).toEqual([
      ['Argo CD', 'shop-staging', 'argocd', 0],
      ['Helm', 'reviews', 'shop', 0],
      ['Helm', 'reviews', 'staging', 0],
    ]);
    const { different } = await ask<JsonAnswers['diff']>('diff', 'left=namespace=staging&right=namespace=shop');
    expect(different.find(({ right }) => right === deployment('checkout'))?.fields).toMatchObject([
      { left: 'registry.example.com/shop/checkout:3.2.0-rc.1', right: 'registry.example.com/shop/checkout:3.1.0' },
    ]);
  });

  it('comes to rest with the rollouts done, and rewinds to a healthy shop', async () => {
    const { engine, ask } = await served(await openDemo({ past: Infinity }));
    const end = overview(engine.read(EVERYTHING), undefined);
    expect([troubles(end), end.progressing]).toEqual([NEVER_MENDED, []]);
    expect(['web', 'payments'].map((name) => engine.read(EVERYTHING).node(deployment(name)).state)).toEqual([
      'converged',
      'converged',
    ]);
    const { window } = await ask<Timeline>('timeline');
    expect(window.to - window.from).toBeGreaterThan(DEMO_PAST_MS + 60_000);
    const { findings } = await ask<{ findings: Finding[] }>('findings', `at=${iso(window.from)}`);
    expect(findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
  });
});

function untilAborted(_: number, signal: AbortSignal) {
  return new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
}
