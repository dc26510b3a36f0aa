import { describe, expect, it } from 'vitest';
import { framing } from '@/lib/layout/viewport';
import { clusterOf } from '@/lib/testing/cluster';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { explainable } from './explainable';
import { learnScreen } from './learn-view';
import type { Shown, Stage } from './model';
import { plainText } from './plain-text';
import { NO_TEAM_WALKTHROUGHS, STORIES } from './registry';
import { LAB_OS_IMAGE, stageOf } from './stage';

const WEB = 'apps/Deployment/shop/web';
const POD = 'core/Pod/shop/web-1';
const owner = (kind: string, name: string) =>
  `[{ apiVersion: apps/v1, kind: ${kind}, name: ${name}, uid: uid-${name}, controller: true }]`;
const web = (replicas: number, image = 'web:1') => {
  const spec = (count: number, name: string) => ({
    replicas: count,
    template: { spec: { containers: [{ name: 'web', image: name }] } },
  });
  const metadata = { name: 'web', namespace: 'shop' };
  const declared = { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: spec(1, 'web:1') };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(declared) };
  const status = {
    observedGeneration: 1,
    replicas,
    updatedReplicas: replicas,
    readyReplicas: replicas,
    availableReplicas: replicas,
  };
  return JSON.stringify({
    ...declared,
    metadata: { ...metadata, generation: 1, annotations },
    spec: spec(replicas, image),
    status,
  });
};
const SHOP = `${web(1)}
---
{ apiVersion: apps/v1, kind: ReplicaSet, metadata: { name: web-a, namespace: shop, ownerReferences: ${owner('Deployment', 'web')} } }
---
{ apiVersion: v1, kind: Pod, metadata: { name: web-1, namespace: shop, ownerReferences: ${owner('ReplicaSet', 'web-a')} } }`;

function play(cluster: ReturnType<typeof clusterOf>, tour: string, step?: string, stage: Stage = 'other') {
  return learnScreen(cluster.read(), { tour, step }, { stage, team: NO_TEAM_WALKTHROUGHS });
}

function playOwn(yaml: string, shown: Partial<Shown>, stage: Stage = 'other') {
  const steps = [{ key: 'only', title: 'Only', show: () => ({ text: [], place: {}, lit: [], ...shown }) }];
  const team = { walkthroughs: [{ id: 'ours', title: 'Ours', summary: '', steps }], errors: [] };
  return learnScreen(clusterOf(yaml).read(), { tour: 'ours' }, { stage, team });
}

describe('the view', () => {
  it('opens the first step for an unknown one and says so, and nothing for an unknown walkthrough', () => {
    expect(play(clusterOf(SHOP), 'drift', 'renamed').playing).toMatchObject({
      step: 'declared',
      unknownStep: 'renamed',
    });
    expect([undefined, 'edit'].map((step) => play(clusterOf(SHOP), 'drift', step).playing?.unknownStep)).toEqual([
      undefined,
      undefined,
    ]);
    expect(play(clusterOf(SHOP), 'nonesuch')).toEqual({ playing: null });
  });

  it('lists the chosen namespace first, and Kubernetes’ own last', () => {
    const yaml = ['apps', 'kube-system', 'shop', 'zoo'].map(
      (name) => `{ apiVersion: v1, kind: Namespace, metadata: { name: ${name} } }`,
    );
    const { shelf } = learnScreen(
      clusterOf(yaml.join('\n---\n')).read(),
      { namespace: 'shop' },
      { stage: 'other', team: NO_TEAM_WALKTHROUGHS },
    );
    expect(shelf?.namespaces).toEqual(['shop', 'apps', 'zoo', 'kube-system']);
  });

  it('says that there is no example once the object has gone, and offers the demo only for its own walkthroughs', () => {
    const cluster = clusterOf(SHOP);
    expect(play(cluster, 'reconciliation')).toMatchObject({ playing: { place: { focus: WEB } }, map: { lit: [WEB] } });
    cluster.remove(WEB);
    expect(play(cluster, 'reconciliation').playing).toMatchObject({ lacking: 'none', isOnDemoToo: true });
    expect(play(clusterOf([], { complete: false }), 'reconciliation').playing?.lacking).toBe('unseen');
    expect(playOwn(SHOP, { lacking: 'gone' }).playing?.isOnDemoToo).toBe(false);
  });

  it('explains the application of a pod, and a namespace that is known only by its content', () => {
    const ask = (query: object) => explainable(clusterOf(SHOP).read(), screenQuerySchema.parse(query));
    expect(ask({ namespace: 'shop', selected: POD })).toEqual({ place: 'core/Namespace/_/shop', selected: WEB });
    expect(ask({ namespace: 'elsewhere', selected: 'core/Service/shop/web' })).toEqual({});
  });
});

describe('lighting', () => {
  it.each([
    [{ namespace: 'shop' }, WEB],
    [{}, 'core/Namespace/_/shop'],
  ])('lights the card that holds a pod on the map of %o', (place, key) => {
    expect(playOwn(SHOP, { place, lit: [POD, 'core/Pod/other/absent'] }).map?.lit).toEqual([key]);
  });

  it('keeps lit cards out of folds while there is room, and lights the fold when there is not', () => {
    const names = Array.from({ length: 30 }, (_, index) => `map-${index + 10}`);
    const yaml = names
      .map((name) => `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name}, namespace: shop } }`)
      .join('\n---\n');
    const ids = names.map((name) => `core/ConfigMap/shop/${name}`);
    const place = { namespace: 'shop', lens: 'configuration', limit: 10 } as const;
    expect(playOwn(yaml, { place, lit: ids.slice(-1) }).map?.lit).toEqual(ids.slice(-1));
    const { map } = playOwn(yaml, { place, lit: ids });
    expect(map?.lit?.toSorted()).toEqual(Object.keys(map?.cards ?? {}).sort());
    expect(map?.folded).toBeGreaterThan(0);
  });

  it('frames the first lit card at a readable zoom when they do not all fit', () => {
    const box = (x: number) => ({ x, y: 1000, width: 200, height: 60 });
    const { x, zoom } = framing({ x: 0, y: 0, width: 5000, height: 3000 }, { width: 800, height: 600 }, [
      box(4000),
      box(0),
      box(3600),
    ]);
    expect(zoom).toBeGreaterThan(0.7);
    expect(x + 3600 * zoom).toBeGreaterThan(0);
    expect(x + 4200 * zoom).toBeLessThan(800);
  });
});

describe('commands', () => {
  const node = (name: string, osImage: string) =>
    `{ apiVersion: v1, kind: Node, metadata: { name: ${name} }, status: { nodeInfo: { osImage: "${osImage}" } } }`;

  it('are for a live cluster of simulated Nodes, whatever its context is called', () => {
    const stage = (yaml: string, type: 'cluster' | 'files' | 'recording' = 'cluster', isPast = false) =>
      stageOf(clusterOf(yaml).read(), { type, name: 'lab' }, isPast);
    const lab = node('a', LAB_OS_IMAGE);
    expect(stage(lab)).toBe('lab');
    const others = [
      stage(SHOP),
      stage(`${lab}\n---\n${node('b', 'Debian')}`),
      stage(lab, 'files'),
      stage(lab, 'recording'),
      stage(lab, 'cluster', true),
    ];
    expect(new Set(others)).toEqual(new Set(['other']));
  });

  it.each(['demo', 'other'] as const)('are never given on the stage %s', (stage) => {
    const steps = STORIES.flatMap((story) => story.steps).map((step) => step.show(clusterOf(web(3)).read(), stage));
    expect(steps.filter(({ task, text }) => task ?? text.some((block) => 'command' in block))).toEqual([]);
    expect(playOwn(SHOP, { task: { command: 'kubectl delete', done: false } }, stage).playing?.task).toBeUndefined();
  });

  it('stay the same when they are done, and lead back to what was declared', () => {
    const cluster = clusterOf(SHOP);
    const task = (tour: string, step: string) => play(cluster, tour, step, 'lab').playing?.task;
    const scale = (replicas: number) => `kubectl --context=lab -n shop scale deployment/web --replicas=${replicas}`;
    const image = (tag: string) => `kubectl --context=lab -n shop set image deployment/web web=web:${tag}`;
    expect([task('drift', 'edit'), task('reconciliation', 'change')]).toEqual([
      { command: scale(3), done: false },
      { command: image('next'), done: false },
    ]);
    cluster.upsert(web(3, 'web:next'));
    expect([task('drift', 'edit'), task('reconciliation', 'change')]).toEqual([
      { command: scale(3), done: true },
      { command: image('next'), done: true },
    ]);
    expect([task('drift', 'restore'), task('reconciliation', 'cause')]).toEqual([
      { command: scale(1), done: false },
      { command: image('1'), done: false },
    ]);
    expect(plainText(play(cluster, 'drift', 'edit').playing?.text ?? [])).toContain(
      'web now asks for 3 replicas, but its declaration says 1.',
    );
    cluster.upsert(web(1));
    expect([task('drift', 'restore')?.done, task('reconciliation', 'cause')?.done]).toEqual([true, true]);
  });
});
