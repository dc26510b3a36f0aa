import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { COLLECTION_MS } from '@/lib/analysis/controllers/findings/orphans';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { findings } from '@/lib/analysis/incidents/findings';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { MISSING_GRACE_MS } from '@/lib/store/rule-context';
import { NOW, objects } from '@/lib/testing/cluster';
import { randomEvents } from '@/lib/testing/random-cluster';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { folderWith } from '@/server/sources/files/testing/folder';
import { historyUrl, storedBytes, storedNumber } from './testing/store';
import { configMap, iso, until, watched } from './testing/watched';

/** All that a viewer can learn from a ClusterView. */
function contentOf(db: ClusterView) {
  const all = db.topology.everythingIn(null);
  return structuredClone({
    graph: unfoldedGraph(db, []),
    // Suspects and broken calls rest on which changes are known, and a gap or pruning alters that.
    findings: findings(db, []).flatMap(({ suspects, ...finding }) => (finding.rule === 'broken-call' ? [] : finding)),
    bodies: all.map(({ id }) => db.topology.body(id)),
    events: all.map((summary) => db.topology.events(summary)),
    coverage: db.topology.coverage(),
  });
}

const KINDS = ['*', 'core/ConfigMap', 'core/Pod', 'core/Service'];
const pauses = fc.infiniteStream(fc.constantFrom(1, 700, 5000, 4 * 60_000));

describe('the graph at a past time', () => {
  it('equals the live graph as it was, in any order of asking, after a restart and after pruning', async () => {
    let prunedRuns = 0;
    const property = fc.asyncProperty(
      randomEvents,
      randomEvents,
      randomEvents,
      pauses,
      async (first, missed, second, waits) => {
        const [folder, clock] = [await folderWith({}), { now: NOW }];
        const seen = new Map<number, ReturnType<typeof contentOf>>();
        const cluster = new Map<string, KubeObject>();
        const happen = (event: SourceEvent) => {
          if (event.type === 'upsert') cluster.set(idOf(event.object), event.object);
          if (event.type === 'delete') cluster.delete(event.id);
        };
        const check = async ({ history }: ReturnType<typeof watched>, times: number[]) => {
          for (const at of times) {
            expect(contentOf(await history.read({ at, scope: EVERYTHING, namespaces: undefined }))).toEqual(
              seen.get(at),
            );
          }
        };
        const run = async (events: SourceEvent[]) => {
          const live = watched({ folder, clock });
          await live.list([...cluster.values()], KINDS);
          // A new process does not know how long an object has been absent, and history does.
          clock.now += Math.max(MISSING_GRACE_MS, COLLECTION_MS);
          for (const event of events) {
            clock.now += waits.next().value as number;
            happen(event);
            live.emit(event);
            seen.set(clock.now, contentOf(live.engine.read(EVERYTHING)));
          }
          // What has not changed since is borrowed from the live graph.
          await check(live, [...seen.keys()].filter((_, index) => index % 6 === 0).reverse());
          await live.close();
          clock.now += 30_000;
        };
        await run(first);
        missed.forEach(happen);
        await run(second);

        const times = [...seen.keys()];
        const whole = watched({ folder, clock });
        await whole.list([], KINDS);
        await check(whole, [...times, ...times.filter((_, index) => index % 5 === 0).reverse()]);
        await whole.close();

        const cut = times[Math.floor(times.length * 0.7)]!;
        const pruned = watched({ folder, clock, retention: { maxAgeMs: clock.now - cut, maxBytes: 1e9 } });
        await pruned.list([], KINDS);
        expect(pruned.history.status.from).toBe(cut);
        await check(
          pruned,
          times.filter((at) => at >= cut),
        );
        await expect(check(pruned, [cut - 1])).rejects.toThrow('No history is kept');
        await pruned.close();
        if ((await storedNumber(folder, 'SELECT min(seq) FROM changes')) > 1) prunedRuns++;
      },
    );
    // Each run asks for hundreds of moments, and a server answers more slowly than a file.
    const numRuns = historyUrl === undefined ? 8 : 1;
    await fc.assert(property, { seed: 5, numRuns, endOnFailure: true });
    expect(prunedRuns).toBeGreaterThanOrEqual(numRuns / 2);
  });

  it('goes back through many checkpoints of one object', async () => {
    const live = watched();
    await live.list([]);
    const times = Array.from({ length: historyUrl ? 40 : 100 }, (_, n) =>
      live.after(3_600_000, configMap('a', { n: `${n}` })),
    );
    for (const [n, at] of [...times.entries()].reverse()) {
      const { topology } = await live.history.read({ at, scope: EVERYTHING, namespaces: undefined });
      expect(topology.body('core/ConfigMap/shop/a')?.data).toEqual({ n: `${n}` });
    }
  });

  it('keeps the history under its size, and every moment that is left', async () => {
    const folder = await folderWith({});
    const live = watched({ folder, retention: { maxAgeMs: 1e12, maxBytes: 1e6 } });
    await live.list([configMap('old', { born: 'first' })]);
    const noise = fc.sample(fc.base64String({ minLength: 1000, maxLength: 1000 }), { seed: 1, numRuns: 50 });
    const times = Array.from({ length: 4000 }, (_, n) => live.after(1000, configMap('a', { n, text: noise[n % 50] })));
    await until(async () => live.history.status.from! > NOW && (await storedBytes(folder)) <= 1e6);
    const n = times.findIndex((time) => time >= live.history.status.from!);
    const { topology } = await live.history.read({ at: times[n]!, scope: EVERYTHING, namespaces: undefined });
    expect(topology.list('core/ConfigMap', null).map(({ id }) => topology.body(id)?.data)).toEqual([
      { n, text: noise[n % 50] },
      { born: 'first' },
    ]);
    expect(times.length - n).toBeGreaterThan(100);
  });

  it('loads one namespace of a large cluster, and calls nothing missing that it left out', async () => {
    const live = watched({ pastSizes: { whole: 1, most: 2 } });
    await live.list(
      objects(`
{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: a }, spec: { nodeName: n1 } }
---
{ apiVersion: v1, kind: Node, metadata: { name: n1 } }
---
{ apiVersion: v1, kind: Service, metadata: { name: s, namespace: b } }`),
    );
    const db = await live.history.read({ at: NOW, scope: EVERYTHING, namespaces: ['a'] });
    const ids = ['core/Pod/a/p', 'core/Node/_/n1', 'core/Service/b/s', 'core/Service/a/s', 'core/Node/_/n2'];
    expect(ids.map((id) => db.presence(id))).toEqual(['present', 'present', 'unseen', 'missing', 'missing']);
    expect((await live.respond('object', `at=${iso(NOW)}&id=core/Service/b/s`)).status).toBe(200);
  });

  it('brings with a namespace only those of many Nodes that it names, at each time', async () => {
    const live = watched({ pastSizes: { whole: 1, most: 2, bulky: 2 } });
    const node = (name: string, labels = {}) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name, labels } });
    const [pod] = objects('{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: a }, spec: { nodeName: n1 } }');
    await live.list([pod!, node('n1'), node('n2'), node('n3')]);
    const relabelled = live.after(1000, node('n1', { zone: 'b' }));
    const read = (at: number, ...namespaces: string[]) => live.history.read({ at, scope: EVERYTHING, namespaces });
    const nodesIn = ({ topology }: ClusterView) =>
      topology.list('core/Node', null).map(({ name, labels }) => [name, labels]);
    const before = await read(NOW, 'a');
    expect(nodesIn(before)).toEqual([['n1', {}]]);
    expect(before.presence('core/Node/_/n2')).toBe('unseen');
    expect(nodesIn(await read(relabelled, 'a'))).toEqual([['n1', { zone: 'b' }]]);
    expect(nodesIn(await read(relabelled, 'a', '_'))).toHaveLength(3);
  });

  it('keeps what was desired, and gives the events for an export', async () => {
    const live = watched();
    const desired = (value: string) => ({ object: configMap('a', { value }), file: 'a.yaml', lines: 1 });
    live.emit({ type: 'desired', changed: [desired('one')], removed: [], problems: [] });
    await live.list([configMap('a', { value: 'one' })]);
    const times = [NOW];
    for (const [changed, removed] of [
      [[desired('two')], []],
      [[], ['core/ConfigMap/shop/a']],
    ] as const) {
      times.push(live.after(1000));
      live.emit({ type: 'desired', changed: [...changed], removed: [...removed], problems: [] });
    }
    const drift = [];
    for (const at of times) {
      const db = await live.history.read({ at, scope: EVERYTHING, namespaces: undefined });
      drift.push(findings(db, []).flatMap(({ rule, declared }) => (rule === 'drift' ? [declared] : [])));
    }
    expect(drift).toEqual([[], ['two'], []]);

    const told = [];
    for await (const { at, event } of live.history.events(NOW + 500, NOW + 1500)) told.push([at - NOW, event.type]);
    expect(told).toEqual([
      ...['upsert', 'desired', 'coverage', 'connection'].map((type) => [500, type]),
      [1000, 'desired'],
    ]);
  });
});
