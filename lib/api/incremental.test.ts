import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ANALYSES, createGraph } from '@/lib/analysis';
import { directoryOf } from '@/lib/analysis/controllers/directory';
import { COLLECTION_MS } from '@/lib/analysis/controllers/findings/orphans';
import { against } from '@/lib/analysis/drift/baselines/against';
import { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import { driftSummary } from '@/lib/analysis/drift/report';
import { hazards } from '@/lib/analysis/hazards';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import { findings, incidents } from '@/lib/analysis/incidents/findings';
import { app, CRASHING, make, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { postureFindings } from '@/lib/analysis/posture/posture';
import { isEventId } from '@/lib/k8s/events';
import { idOf } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Plugin } from '@/lib/store/graph';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { randomEvents } from '@/lib/testing/random-cluster';
import { applyDelta, diff } from '@/lib/views/delta';
import { objectFilter } from '@/lib/views/object-filter';
import { runScorer } from '@/lib/views/run-scorer';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { search } from '@/lib/views/search';
import { indexFor } from '@/lib/views/search-index';
import { tally } from '@/lib/views/tallies';
import { unfoldedGraph } from '@/lib/views/unfolded-graph';
import { screen } from './screen';

const SEED = 20260101;
const STEP_MS = 100;
/** Past the graces of a live reference and of an orphan, which count from when the absence was first seen. */
const LATER = NOW + COLLECTION_MS + 60_000;

const QUERIES = [
  { view: 'overview' },
  {},
  { namespace: 'one', selected: 'core/Pod/one/a' },
  { namespace: 'one', lens: 'networking', limit: 10 },
  { namespace: 'one', lens: 'ownership' },
  { focus: 'apps/Deployment/one/a', selected: 'core/ConfigMap/one/a' },
].map((query) => screenQuerySchema.parse(query));

const overTheWire = <T>(value: T) => JSON.parse(JSON.stringify(value)) as T;

/** A hazard's severity depends on the changes that were seen, by design. Here every hazard is as at first sight. */
const forgetful: Plugin = {
  ...hazards,
  indexers: (graph, options) =>
    (hazards.indexers?.(graph, options) ?? []).map((indexer) => Object.assign(indexer, { follow: undefined })),
};
const WITHOUT_PAST = { plugins: ANALYSES.map((each) => (each === hazards ? forgetful : each)) };

/** A graph given only what the events left standing, in another order. */
function rebuilt(events: SourceEvent[]) {
  const last = new Map<string, SourceEvent>();
  for (const event of events) {
    if (event.type === 'upsert') last.set(idOf(event.object), event);
    else if (event.type === 'delete') last.delete(event.id);
    else if (event.type === 'coverage') last.set(event.coverage.kind, event);
  }
  const cluster = clusterOf([], WITHOUT_PAST);
  for (const event of [...last.values()].reverse()) cluster.graph.apply(event, NOW);
  return cluster;
}

function everything(db: ClusterView) {
  return { ...unfoldedGraph(db, []), findings: timeless(findings(db, [])), counts: tally(db, undefined) };
}

/** Recent changes and suspects are the things that do depend on how the graph came about. */
function timeless(view: unknown): unknown {
  return JSON.parse(JSON.stringify(view), (key, value: unknown) =>
    /^(changes|suspects|noSuspect)$/.test(key) ? undefined : value,
  );
}

const SEARCHES = ['', 'a', 'app=a', 'app', 'deploy/b', 'one b', 'state:degraded', 'converged pod', 'two/a', '10.0.0.1'];

const SCOPES: Scope[] = [
  EVERYTHING,
  { key: 'one', namespaces: ['one'], allows: (_, namespace) => namespace === 'one' },
  { key: 'no config', allows: (kind) => kind !== 'core/ConfigMap' && kind !== 'apps/ReplicaSet' },
];
/** Within and past the graces of a reference, a crash loop and an orphan, and the deadline of a stall. */
const PAUSES_MS = [0, 100, 700, 2500, 45_000, 130_000, 11 * 60_000];
const CHECKED_STEPS = 8;

/** All that is kept from one revision to the next. */
function kept(db: ClusterView) {
  const views = [
    ...QUERIES,
    screenQuerySchema.parse({ view: 'drift' }),
    screenQuerySchema.parse({ view: 'controllers' }),
  ];
  return {
    screens: views.map((query) => screen(db, query)),
    incidents: incidents(db),
    drift: driftSummary(db, 'one'),
    posture: postureFindings(db, []),
    found: SEARCHES.slice(0, 7).map((text) => search(db, text)),
  };
}

function baselineOf(events: SourceEvent[]) {
  const baseline = new Baseline({ name: 'before', at: NOW, objects: 0 }, createGraph());
  baseline.add({ type: 'coverage', coverage: { kind: '*', namespace: null, status: 'synced' } });
  for (const event of events) baseline.add(event);
  return baseline;
}

describe('what queries keep', () => {
  it('equals what a new reader works out, in any scope, against a baseline, and as time passes', () => {
    const setting = fc.record({ scope: fc.constantFrom(...SCOPES), hasBaseline: fc.boolean() });
    const seen = new Set<string>();
    const property = fc.property(
      randomEvents,
      setting,
      fc.infiniteStream(fc.nat()),
      (events, { scope, hasBaseline }, picks) => {
        const pick = <T>(items: readonly T[]) => items[(picks.next().value as number) % items.length] as T;
        const live = clusterOf([]);
        const baseline = hasBaseline ? baselineOf(events.slice(0, events.length / 2)) : undefined;
        // Most changes in a cluster are of status alone, which is when most is kept.
        const written = events.flatMap((event) => (event.type === 'upsert' ? [event.object] : []));
        const restated = written.slice(-CHECKED_STEPS / 2).map((object): SourceEvent => {
          const { status } = pick(written.filter(({ kind }) => kind === object.kind));
          return { type: 'upsert', object: structuredClone({ ...object, status }) };
        });
        const steps = [...events, ...restated];
        let now = NOW;
        for (const [step, event] of steps.entries()) {
          live.graph.apply(event, now);
          if (step < steps.length - CHECKED_STEPS) continue;
          now += pick(PAUSES_MS);
          const cached = kept(against(live.reader.read(scope, now), baseline));
          expect(cached).toEqual(kept(against(new GraphReader(live.graph).read(scope, now), baseline)));
          for (const { findings } of cached.incidents) for (const { rule } of findings) seen.add(rule);
        }
      },
    );
    fc.assert(property, { seed: SEED, numRuns: 200 });
    expect([...seen]).toEqual(
      expect.arrayContaining(['degraded', 'stalled', 'missing-reference', 'drift', 'orphan', 'broken-call']),
    );
  });

  it('is as it was after an overlay, under which it equals the graph with those changes', () => {
    const property = fc.property(randomEvents, randomEvents, (events, proposed) => {
      const live = clusterOf([]);
      for (const event of events) live.graph.apply(event, NOW);
      const changes = proposed.slice(0, 4).filter((event) => event.type !== 'upsert' || event.object.kind !== 'Event');
      const upsert = changes.flatMap((event) => (event.type === 'upsert' ? [event.object] : []));
      const deleted = changes.flatMap((event) => (event.type === 'delete' && !isEventId(event.id) ? [event.id] : []));
      const graphOf = (db: ClusterView) => ({ ...unfoldedGraph(db, []), counts: tally(db, undefined) });
      const before = kept(live.read(LATER));
      const overlaid = live.graph.withOverlay({ upsert, delete: deleted }, () => graphOf(live.read(LATER)));
      expect(kept(live.read(LATER))).toEqual(before);
      for (const id of deleted) live.remove(id);
      live.upsert(upsert);
      expect(overlaid).toEqual(graphOf(live.read(LATER)));
    });
    fc.assert(property, { seed: SEED, numRuns: 40 });
  });

  it('keeps nothing of an overlay under which it was first worked out', () => {
    const { graph, read } = clusterOf([]);
    const spec = { group: 'a.io', scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' } };
    const crd = make('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.a.io', { spec });
    const defined = () => [...directoryOf(read()).definitions.keys()];
    expect(graph.withOverlay({ upsert: [crd] }, defined)).toEqual(['a.io/Widget']);
    expect(defined()).toEqual([]);
  });

  it('cannot be read through a db from before a write', () => {
    const { read, upsert } = clusterOf([]);
    const db = read();
    upsert([make('v1', 'ConfigMap', 'one/new')]);
    expect(() => incidents(db)).toThrow('after the graph changed');
  });

  it('lets search count what a look at each object finds', () => {
    const property = fc.property(randomEvents, (events) => {
      const live = clusterOf([]);
      for (const event of events) {
        live.graph.apply(event, NOW);
        const db = live.read();
        for (const run of db.topology.runsIn(null)) indexFor(db, run);
      }
      const db = live.read();
      for (const text of SEARCHES) {
        const [filter, scoresOf] = [objectFilter(db, text), runScorer(db, text)];
        for (const run of db.topology.runsIn(null)) {
          const scores = scoresOf(indexFor(db, run));
          expect(run.map((_, row) => scores[row] ?? NaN)).toEqual(run.map((each) => filter(each)?.score ?? NaN));
        }
      }
    });
    fc.assert(property, { seed: SEED, numRuns: 30 });
  });

  it('is made again only for the namespace and the application that changed', () => {
    const pod = (namespace: string, name: string, reason: string) => `
      { apiVersion: v1, kind: Pod, metadata: { name: ${name}, namespace: ${namespace} }, spec: { nodeName: node, containers: [{ name: c }] },
        status: { phase: Running, ${reason ? `containerStatuses: [{ name: c, state: { waiting: { reason: ${reason} } } }]` : 'conditions: [{ type: Ready, status: "True" }]'} } }`;
    const pods = [pod('one', 'a', ''), pod('one', 'b', ''), pod('two', 'a', 'CrashLoopBackOff')];
    const { read, upsert } = clusterOf(pods.join('\n---\n'));
    const parts = () => [
      incidents(read()).find(({ culprit }) => culprit === 'core/Pod/two/a'),
      screen(read(), screenQuerySchema.parse({})).map?.cards['core/Namespace/_/two'],
      screen(read(), screenQuerySchema.parse({ namespace: 'one' })).map?.cards['core/Pod/one/b']?.counts,
      indexFor(read(), read().topology.runs('core/Pod', 'one')[0] ?? []),
    ];
    const before = parts();
    upsert(pod('one', 'a', 'CrashLoopBackOff'));
    expect(before).not.toContain(undefined);
    expect(parts().map((part, at) => part === before[at])).toEqual([true, true, true, true]);
  });

  it('follows an alias in another namespace of a Service that is down', () => {
    const alias = make('v1', 'Service', 'two/alias', {
      spec: { type: 'ExternalName', externalName: 'web.one.svc.cluster.local' },
    });
    const { read, upsert, remove } = clusterOf([...app('one/web', { status: CRASHING }), service('one/web')]);
    const suffers = () => incidents(read()).map(({ affected }) => affected.includes(idOf(alias)));
    expect(suffers()).toEqual([false]);
    upsert([alias]);
    expect(suffers()).toEqual([true]);
    remove(alias);
    expect(suffers()).toEqual([false]);
  });

  it('leaves search nothing of an object that was indexed and went', () => {
    const brief = make('v1', 'ConfigMap', 'one/brief');
    const { read, upsert, remove } = clusterOf([make('v1', 'ConfigMap', 'one/lasting')]);
    upsert([brief]);
    expect(search(read(), 'brief').total).toBe(1);
    remove(brief);
    expect(search(read(), 'brief')).toEqual({ total: 0, results: [] });
  });
});

describe('after any order of upserts and deletes', () => {
  it('the graph equals one built from scratch', () => {
    const seen = new Set<string>();
    const property = fc.property(randomEvents, (events) => {
      const live = clusterOf([], WITHOUT_PAST);
      for (const [step, event] of events.entries()) {
        live.graph.apply(event, NOW + step * STEP_MS);
        live.read(NOW + step * STEP_MS);
      }
      const result = everything(live.read(LATER));
      expect(result).toEqual(everything(rebuilt(events).read(LATER)));
      for (const { state, presence } of result.nodes) seen.add(state).add(presence);
      for (const { type } of result.edges) seen.add(type);
    });
    fc.assert(property, { seed: SEED, numRuns: 300 });
    const variety = ['degraded', 'progressing', 'converged', 'missing', 'unseen', 'owns', 'selects', 'calls', 'allows'];
    expect([...seen]).toEqual(expect.arrayContaining(variety));
  });

  it('the graph equals one built from scratch, though it was read in slices and while it was filling', () => {
    const property = fc.property(randomEvents, fc.infiniteStream(fc.nat(7)), (events, picks) => {
      const pick = () => picks.next().value as number;
      const live = clusterOf([], WITHOUT_PAST);
      for (const [step, event] of events.entries()) {
        if (pick() === 0 || step === 0) live.graph.isFilling = !live.graph.isFilling;
        live.graph.apply(event, NOW + step * STEP_MS);
        let left = pick();
        live.reader.catchUp(EVERYTHING, NOW + step * STEP_MS, () => left-- === 0);
      }
      live.graph.isFilling = false;
      expect(everything(live.read(LATER))).toEqual(everything(rebuilt(events).read(LATER)));
    });
    fc.assert(property, { seed: SEED, numRuns: 100 });
  });

  it('a snapshot plus its deltas equals a fresh view', () => {
    const property = fc.property(randomEvents, fc.constantFrom(...QUERIES), (events, query) => {
      const live = clusterOf([], WITHOUT_PAST);
      let sent = screen(live.read(), query);
      let held = overTheWire(sent);
      const update = (now: number) => {
        const next = screen(live.read(now), query);
        held = applyDelta(held, overTheWire(diff(sent, next)));
        sent = next;
      };
      for (const [step, event] of events.entries()) {
        live.graph.apply(event, NOW + step * STEP_MS);
        update(NOW + step * STEP_MS);
      }
      update(LATER);
      expect(timeless(held)).toEqual(timeless(screen(rebuilt(events).read(LATER), query)));
    });
    fc.assert(property, { seed: SEED, numRuns: 120 });
  });
});
