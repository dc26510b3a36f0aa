import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { manifest, podTemplate, service } from '@/lab/scenarios/manifests';
import { sharedLab } from '@/lab/testing/shared-lab';
import { waitUntil } from '@/lab/wait';
import { createGraph } from '@/lib/analysis';
import { GraphReader } from '@/lib/analysis/health/reader';
import { findings, incidentsWithin } from '@/lib/analysis/incidents/findings';
import { Field } from '@/lib/k8s/field';
import { idOf, parseId } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Finding } from '@/lib/k8s/wire';
import { Engine } from '@/server/engine/engine';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { autoscaler, settings, statefulSet, web, within } from './testing/objects';
import { startApplier, startDeleter, startFight, type Writer } from './writers';

let lab: Lab;
let engine: Engine;
let sampler: NodeJS.Timeout;
const heard: { event: SourceEvent; at: number }[] = [];
/** Every loop finding that there has been, as it first stood. */
const raised = new Map<string, { finding: Finding; at: number }>();

beforeAll(async () => {
  lab = await sharedLab('cluster');
  const source = (await openCluster({ kubeconfig: lab.kubeconfig, namespaces: [] }))!;
  engine = new Engine({
    info: source.info,
    now: () => source.now(),
    run: (emit, signal) =>
      source.run((event) => {
        heard.push({ event, at: source.now() });
        emit(event);
      }, signal),
  }).start();
  await engine.firstSync();
  sampler = setInterval(sample, 200);
});
afterAll(async () => {
  clearInterval(sampler);
  await engine.stop();
});

function sample() {
  const db = engine.read(EVERYTHING);
  for (const finding of db.notable().flatMap((id) => db.findingsOf(id))) {
    if (finding.loop && !raised.has(finding.id)) raised.set(finding.id, { finding, at: db.now });
  }
}

function raisedIn(namespace: string | null) {
  sample();
  return [...raised.values()].filter(({ finding }) => parseId(finding.object).namespace === namespace);
}

async function open(namespace: string, ...objects: object[]) {
  const items = [manifest('v1', 'Namespace', namespace), ...objects.map((object) => within(namespace, object))];
  await lab.apply(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const kubectl = (line: string) => lab.kubectl(['-n', namespace, ...line.split(' ')]);
  const topology = () => engine.read(EVERYTHING).topology;
  const pods = () => topology().list('core/Pod', namespace);
  const readyPods = (count: number) =>
    waitUntil(
      `${count} ready in ${namespace}`,
      () => pods().length === count && pods().every(({ facts }) => facts.ready),
    );
  const body = (kind: string, name: string) => new Field(topology().body(`${kind}/${namespace}/${name}`));
  return { kubectl, pods, readyPods, body };
}

/** Waits for the one loop of a namespace, and logs how long after its last step it was there to read. */
async function loopOf(namespace: string, rule: string, ...writers: Writer[]) {
  const found = () => raisedIn(namespace).find(({ finding }) => finding.rule === rule);
  await waitUntil(`a ${rule} in ${namespace}`, () => found() !== undefined);
  const sentences = incidentsWithin(engine.read(EVERYTHING), [namespace]).map(({ sentence }) => sentence);
  await Promise.all(writers.map((writer) => writer.stop()));
  const { finding, at } = found()!;
  const step = rule === 'fight' ? finding.loop!.steps[2] : finding.loop!.steps.at(-1);
  console.info(`${namespace}: ${at - Date.parse(step!.at)} ms after the deciding write: ${finding.message}`);
  return { ...finding, sentences };
}

describe.concurrent('is reported', () => {
  it.for([
    ['operators', ['blue-operator', 'green-operator']],
    ['twins', ['operator', 'operator']],
  ] as const)('a fight of %s', async ([namespace, [one, other]], { expect }) => {
    await open(namespace);
    const side = (manager: string, mode: string) => ({ manager, object: within(namespace, settings({ mode })) });
    const fight = startFight(lab, [side(one, 'blue'), side(other, 'green')], 1500);
    expect(await loopOf(namespace, 'fight', fight)).toMatchObject({
      object: `core/ConfigMap/${namespace}/settings`,
      field: 'data.mode',
      managers: [...new Set([one, other])],
      sentences: [
        expect.stringMatching(/^data.mode of ConfigMap settings has flipped \d+ times between blue and green/),
      ],
    });
  });

  it('an autoscaler against an applier, and nothing of the pods that come and go', async ({ expect }) => {
    await open('scaled', web(2), service('web'), autoscaler({ minReplicas: 5, maxReplicas: 6 }));
    const applier = startApplier(lab, { manager: 'gitops', object: within('scaled', web(2)), everyMs: 2000 });
    expect(await loopOf('scaled', 'fight', applier)).toMatchObject({
      field: 'spec.replicas',
      managers: ['gitops', 'kube-controller-manager'],
      related: ['autoscaling/HorizontalPodAutoscaler/scaled/web'],
      sentences: expect.arrayContaining([
        expect.stringMatching(/between 2 and 5, .* by autoscaler web .* and gitops$/),
      ]),
    });
    expect(raisedIn('scaled')).toHaveLength(1);
  });

  it("a kubectl scale that the Deployment's controller undoes", async ({ expect }) => {
    const { kubectl, readyPods } = await open('reverted', web(1));
    await readyPods(1);
    await kubectl('scale replicaset -l app=web --replicas=3');
    expect(await loopOf('reverted', 'revert')).toMatchObject({
      field: 'spec.replicas',
      managers: ['kube-controller-manager', 'kubectl'],
      sentences: [expect.stringMatching(/^kubectl changed .* to 3, and kube-controller-manager put it back to 1/)],
    });
  });

  it('an object that a real controller keeps creating again', async ({ expect }) => {
    await open('pruned');
    const object = within('pruned', manifest('v1', 'ConfigMap', 'kube-root-ca.crt'));
    expect(await loopOf('pruned', 'recreation', startDeleter(lab, { object, everyMs: 1000 }))).toMatchObject({
      object: idOf(object),
      managers: ['kube-controller-manager'],
      sentences: [expect.stringContaining('has been deleted and created again')],
    });
  });

  it('a stream of short-lived pods', async ({ expect }) => {
    const { kubectl, readyPods } = await open('culled', web(1));
    // A pod that ends on a Node which another test is draining does not count.
    for (let round = 0; round < 25 && raisedIn('culled').length === 0; round++) {
      await readyPods(1);
      await kubectl('delete pods --all');
    }
    expect((await loopOf('culled', 'recreation')).sentences).toEqual([expect.stringContaining('do not last')]);
  });

  it('a timestamp that never rests', async ({ expect }) => {
    await open('hot');
    const object = () => within('hot', settings({ syncedAt: new Date().toISOString() }));
    const writer = startApplier(lab, { manager: 'syncer', object, everyMs: 300 });
    expect(await loopOf('hot', 'hot-loop', writer)).toMatchObject({ field: 'data.syncedAt', managers: ['syncer'] });
  });
});

describe.concurrent('is no loop', () => {
  it('a rollout, its undo, and the rollout again', async ({ expect }) => {
    const { kubectl, readyPods } = await open('rollout', web(3), service('web'));
    await readyPods(3);
    const update = 'set image deployment/web app=registry.example.com/web:2.0';
    for (const step of [update, 'rollout undo deployment/web', update]) {
      await kubectl(step);
      await kubectl('rollout status deployment/web');
    }
    expect(raisedIn('rollout')).toEqual([]);
  });

  it('three updates of a StatefulSet', async ({ expect }) => {
    const { kubectl, readyPods } = await open('stateful', statefulSet(2), service('web'));
    await readyPods(2);
    for (const tag of ['2.0', '1.0', '2.0']) {
      await kubectl(`set image statefulset/web app=registry.example.com/web:${tag}`);
      await kubectl('rollout status statefulset/web');
    }
    expect(raisedIn('stateful')).toEqual([]);
  });

  it('a person scaling up and back, twice', async ({ expect }) => {
    const { kubectl, readyPods } = await open('by-hand', web(1));
    for (const replicas of [3, 1, 3, 1]) {
      await kubectl(`scale deployment/web --replicas=${replicas}`);
      await readyPods(replicas);
    }
    expect(raisedIn('by-hand')).toEqual([]);
  });

  it('autoscaling up and down, twice', async ({ expect }) => {
    await lab.setMetrics(true);
    const metrics = [
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'AverageValue', averageValue: '100m' } } },
    ];
    const behavior = { scaleDown: { stabilizationWindowSeconds: 0 } };
    const idle = web(1, { annotations: { 'lab.driftmap/cpu': '1m' } });
    const { kubectl, readyPods } = await open('elastic', idle, autoscaler({ maxReplicas: 3, metrics, behavior }));
    await readyPods(1);
    for (const replicas of [3, 1, 3, 1]) {
      await kubectl(`annotate pods --all --overwrite lab.driftmap/cpu=${replicas > 1 ? '900m' : '1m'}`);
      await readyPods(replicas);
    }
    expect(raisedIn('elastic')).toEqual([]);
  });

  it('draining every Node in turn', async ({ expect }) => {
    const { kubectl, readyPods } = await open('drained', web(3, { name: 'movable' }));
    for (const node of ['node-1', 'node-2', 'node-3']) {
      await readyPods(3);
      await kubectl(`drain ${node} --pod-selector=app=movable`);
      await kubectl(`uncordon ${node}`);
    }
    expect([...raisedIn('drained'), ...raisedIn(null)]).toEqual([]);
  });

  it('a crash loop', async ({ expect }) => {
    const crashing = web(1, { annotations: { 'lab.driftmap/fault': 'crash' } });
    const { pods, body } = await open('crashing', crashing, service('web'));
    const restarts = () =>
      body('core/Pod', pods()[0]?.name ?? '')
        .get('status', 'containerStatuses')
        .items()[0];
    await waitUntil('three restarts', () => (restarts()?.get('restartCount').number ?? 0) >= 3);
    expect(raisedIn('crashing')).toEqual([]);
  });

  it('leader election, with the lead changing hands', async ({ expect }) => {
    await open('elected');
    let rounds = 0;
    const record = (round: number) => ({
      holderIdentity: `replica-${Math.floor((rounds = round) / 12) % 2}`,
      renewTime: new Date().toISOString().replace('Z', '000Z'),
    });
    const annotated = (kind: string) => (round: number) => {
      const annotations = { 'control-plane.alpha.kubernetes.io/leader': JSON.stringify(record(round)) };
      return { apiVersion: 'v1', kind, metadata: { name: 'lock', namespace: 'elected', annotations } };
    };
    const lease = (round: number) =>
      within('elected', manifest('coordination.k8s.io/v1', 'Lease', 'lock', { spec: record(round) }));
    const writers = [lease, annotated('ConfigMap'), annotated('Endpoints')].map((object) =>
      startApplier(lab, { manager: 'operator', object, everyMs: 200 }),
    );
    await waitUntil('four terms', () => rounds > 48);
    await Promise.all(writers.map((writer) => writer.stop()));
    expect(raisedIn('elected')).toEqual([]);
  });

  it('a CronJob: one real run, replayed every minute for a quarter of an hour', async ({ expect }) => {
    const jobTemplate = { spec: { template: podTemplate({ pod: { restartPolicy: 'Never' } }) } };
    const spec = { schedule: '* * * * *', successfulJobsHistoryLimit: 0, jobTemplate };
    const { kubectl } = await open('cron', manifest('batch/v1', 'CronJob', 'tick', { spec }));
    // A missed run starts at once.
    const status = { lastScheduleTime: new Date(Date.now() - 120_000).toISOString() };
    await kubectl(`patch cronjob tick --subresource=status --type=merge -p ${JSON.stringify({ status })}`);
    const idIn = (event: SourceEvent) => (event.type === 'upsert' ? idOf(event.object) : 'id' in event ? event.id : '');
    const real = () => heard.filter(({ event }) => /^(batch\/\w+|core\/Pod)\/cron\//.test(idIn(event)));
    const isGone = (kind: string) => real().some(({ event }) => event.type === 'delete' && event.id.startsWith(kind));
    await waitUntil('a whole run', () => isGone('batch/Job/') && isGone('core/Pod/'));
    expect(raisedIn('cron')).toEqual([]);

    const graph = createGraph();
    const reader = new GraphReader(graph);
    graph.apply({ type: 'coverage', coverage: { kind: '*', namespace: null, status: 'synced' } }, 0);
    for (let minute = 0; minute < 15; minute++) {
      const shift = (time: number) => time + minute * 60_000;
      for (const { event, at } of real()) {
        const text = JSON.stringify(event)
          .replace(/tick-(\d+)/g, (_, slot) => `tick-${Number(slot) + minute}`)
          .replace(/\d{4}-[\d-]+T[\d:]+Z/g, (time) => new Date(shift(Date.parse(time))).toISOString());
        graph.apply(JSON.parse(text) as SourceEvent, shift(at));
        expect(findings(reader.read(EVERYTHING, shift(at)), []).filter(({ loop }) => loop)).toEqual([]);
      }
    }
  });
});

it('nothing else in the cluster was taken for a loop', () => {
  const namespaces = new Set([...raised.values()].map(({ finding }) => parseId(finding.object).namespace));
  expect([...namespaces].sort()).toEqual(['culled', 'hot', 'operators', 'pruned', 'reverted', 'scaled', 'twins']);
});

it('every loop clears by time alone, and a replay of the events finds the same ones', () => {
  const graph = createGraph();
  const reader = new GraphReader(graph);
  const loopsAt = (now: number) => findings(reader.read(EVERYTHING, now), []).filter(({ loop }) => loop);
  const replayed = new Set<string>();
  for (const [index, { event, at }] of heard.entries()) {
    graph.apply(event, at);
    if (index % 20 === 0) for (const { id } of loopsAt(at)) replayed.add(id);
  }
  expect([...replayed].sort()).toEqual([...raised.keys()].sort());
  expect(loopsAt(heard.at(-1)!.at + 5 * 60_000)).toEqual([]);
});
