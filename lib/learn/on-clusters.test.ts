// The category walkthroughs and "Explain this" on whole clusters: the demo, random ones and garbled ones.
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { createGraph } from '@/lib/analysis';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import { idOf, nameWithKind, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { garbleIn, oddClusters } from '@/lib/testing/odd-objects';
import { randomEvents } from '@/lib/testing/random-cluster';
import { drain } from '@/server/sources/files/testing/drain';
import { openDemo } from '@/server/sources/recording/demo';
import { jumpingClock } from '@/server/sources/recording/testing/clock';
import { CATEGORY_WALKTHROUGHS } from './categories';
import { explain } from './explain/explain';
import { objectsNamedIn } from './in-view';
import { learnScreen } from './learn-view';
import type { Walkthrough } from './model';
import { plainText } from './plain-text';
import { NO_TEAM_WALKTHROUGHS, STORIES } from './registry';
import { undrawn, within } from './testing/examples';

const SHOP = 'core/Namespace/_/shop';

function play(db: ClusterView, walkthroughs: readonly Walkthrough[], namespace?: string) {
  return walkthroughs.flatMap(({ id, steps }) =>
    steps.map((step) => ({ key: `${id} ${step.key}`, ...step.show(db, 'other', namespace) })),
  );
}

function offTheMap(db: ClusterView, walkthroughs: readonly Walkthrough[]) {
  return play(db, walkthroughs).flatMap((shown) => undrawn(db, shown).map((id) => `${shown.key}: ${id}`));
}

/** The objects that a step names, which are on no lit card by name or dot. */
function namedButHidden(db: ClusterView, walkthroughs: readonly Walkthrough[]) {
  return walkthroughs.flatMap(({ id: tour, steps }) =>
    steps.flatMap((step) => {
      const { playing, map } = learnScreen(
        db,
        { tour, step: step.key },
        { stage: 'other', team: NO_TEAM_WALKTHROUGHS },
      );
      const { text } = step.show(db, 'other');
      const remark = plainText(playing!.text.slice(text.length));
      const drawn = (map!.lit ?? [])
        .map((key) => map!.cards[key]!)
        .flatMap(({ id, pods }) => [id, ...[...(pods?.dots ?? []), ...(pods?.out ?? [])].map((pod) => pod.id)]);
      const isSaid = (id: ObjectId) =>
        remark.includes(nameWithKind(id)) ||
        (map!.cards[map!.holders![id]!]?.shape === 'application' &&
          new RegExp(`\\d ${parseId(id).kind.slice(0, -1)}.* inside the lit cards`).test(remark));
      return objectsNamedIn(text)
        .filter((id) => !drawn.includes(id))
        .map((id) => ({ step: `${tour} ${step.key}`, id, isSaid: isSaid(id) }));
    }),
  );
}

function readerOf(events: readonly SourceEvent[], now: number) {
  const graph = createGraph();
  for (const event of events) graph.apply(event, now);
  return new GraphReader(graph);
}

describe('on the demo', () => {
  let midway: ClusterView, atRest: ClusterView, scoped: ClusterView;
  const lines = (walkthrough: readonly Walkthrough[], key: string) =>
    plainText(play(atRest, walkthrough).find((step) => step.key.endsWith(key))?.text ?? []).split('\n');

  beforeAll(async () => {
    const { events, source } = await drain(await openDemo({ clock: jumpingClock() }));
    const end = source.now();
    const reader = readerOf(events, end - 60_000);
    // Until this release, payments is broken.
    const mended = events.findIndex(
      (event) =>
        event.type === 'upsert' &&
        idOf(event.object) === 'apps/Deployment/shop/payments' &&
        JSON.stringify(event.object).includes('payments:1.7.1'),
    );
    midway = readerOf(events.slice(0, mended), end - 80_000).read(EVERYTHING, end - 40_000);
    atRest = reader.read(EVERYTHING, end);
    scoped = reader.read(within('search'), end);
  });

  it('has an example for every step, which is lit on its map', () => {
    expect(
      play(midway, CATEGORY_WALKTHROUGHS)
        .filter(({ lacking, lit }) => lacking ?? lit.length === 0)
        .map(({ key }) => key),
    ).toEqual([]);
    const subjects = [
      SHOP,
      'core/Namespace/_/monitoring',
      'apps/StatefulSet/shop/postgres',
      'batch/CronJob/shop/sales-report',
    ];
    const deployments = ['web', 'payments', 'recommendations'].map((name) => `apps/Deployment/shop/${name}`);
    expect(offTheMap(midway, [...CATEGORY_WALKTHROUGHS, ...[...subjects, ...deployments].map(explain)])).toEqual([]);
  });

  it('draws and lights every object that a step names, or says which card holds it', () => {
    const subjects = [SHOP, 'core/Namespace/_/staging', 'apps/Deployment/shop/web', 'apps/Deployment/shop/reviews'];
    const tours = [...STORIES, ...CATEGORY_WALKTHROUGHS, ...subjects.map(explain)];
    const hidden = [midway, atRest].flatMap((db) => namedButHidden(db, tours));
    expect(hidden.filter(({ isSaid }) => !isSaid)).toEqual([]);
    // Only a namespace's map keeps objects inside other cards.
    expect(hidden.filter(({ step }) => !step.startsWith('explain:core/Namespace/'))).toEqual([]);
  });

  it('takes the release of the chosen namespace', () => {
    const edits = play(atRest, STORIES, 'staging').find(({ key }) => key === 'releases edits');
    expect(plainText(edits!.text)).toContain('Argo CD undoes edits to the members of Application shop-staging');
  });

  it('keeps its examples while pods come, fail and go', () => {
    expect([midway, atRest].map((each) => each.isDegraded('apps/Deployment/shop/payments'))).toEqual([true, false]);
    const places = (db: ClusterView) => play(db, CATEGORY_WALKTHROUGHS).map(({ place }) => place);
    expect(places(atRest)).toEqual(places(midway));
  });

  it.each([
    [
      'workloads autoscaler',
      'HorizontalPodAutoscaler checkout in shop gives Deployment checkout 2 to 6 replicas, to keep CPU use near 70% of what the pods request. It has 2 now.',
    ],
    ['workloads job', 'Job reindex in search is indexed: 4 pods must succeed, up to 2 at a time. It has finished.'],
    [
      'networking service',
      'Service web in shop answers at web.shop.svc, on port 80. Its selector, app=web, matches 3 pods, all ready. They belong to Deployment web.',
    ],
    ['networking mesh', 'Service search: subset canary, 10%'],
    [
      'storage claim',
      'PersistentVolumeClaim data-postgres-0 in shop asks for 20Gi that one node at a time can write to. Pod postgres-0 mounts it at /var/lib/postgresql/data.',
    ],
    [
      'configuration env',
      'Deployment catalog in shop makes a variable of every key in ConfigMap catalog-config: LOG_LEVEL and PAGE_SIZE.',
    ],
    [
      'security binding',
      'RoleBinding checkout-leader-election gives Role leader-election to ServiceAccount checkout, in shop only.',
    ],
    [
      'infrastructure priority',
      'Deployment checkout in shop names PriorityClass shop-critical, which is worth 100,000. A pod that names none has priority 0.',
    ],
    [
      'observability logs',
      'DaemonSet fluent-bit in monitoring runs Fluent Bit, with 3 pods, all ready. Going by its settings, it sends what it collects to logs.example.com.',
    ],
  ])('tells of %s', (key, sentence) => {
    expect(
      lines(
        CATEGORY_WALKTHROUGHS.filter(({ id }) => key.startsWith(id)),
        key,
      ),
    ).toContain(sentence);
  });

  it('explains how requests arrive, which calls are inferred, and what is wrong', () => {
    const payments = [explain('apps/Deployment/shop/payments')];
    expect(lines(payments, 'way-in')).toEqual([
      'No Ingress, Gateway route or load balancer leads straight here.',
      'Inside the cluster, Service payments answers at payments.shop.svc. Deployment checkout appears to call it (inferred from its settings). NetworkPolicy payments-from-checkout applies to its pods.',
    ]);
    expect(lines(payments, 'calls')).toEqual([
      'Deployment payments appears to call the Service card-gateway (an alias for api.cards.example.com).',
      'Calls are inferred from the Service names in variables and arguments. Driftmap does not see traffic, so there may be others.',
    ]);
    expect(lines([explain(SHOP)], 'wrong')).toEqual(
      expect.arrayContaining([
        'recommendations has 0 of 2 ready because its pods need ConfigMap recommendations-config, which does not exist',
        'Deployment cart has spec.replicas set to 4 by kubectl, but the last-applied annotation declares 2',
      ]),
    );
  });

  it('tells the viewer of one namespace no name from another', () => {
    const tours = [
      ...STORIES,
      ...CATEGORY_WALKTHROUGHS,
      explain('core/Namespace/_/search'),
      explain('apps/Deployment/search/search-canary'),
    ];
    const answers = (db: ClusterView) =>
      JSON.stringify(play(db, tours, 'monitoring').map(({ text, lit }) => [text, lit]));
    const others = /shop|checkout|postgres|fluent|monitoring|[wW]idget|nginx|pinned|istio-validator/g;
    expect(answers(atRest)).toMatch(others);
    expect(answers(scoped)).toContain('search-canary');
    expect(answers(scoped).match(others)).toBeNull();
  });
});

it('lights only what is drawn, and draws what it names or says why not, in random clusters', () => {
  const subjects = ['core/Namespace/_/one', 'apps/Deployment/one/a', 'core/Pod/one/a', 'example.com/Widget/one/b'];
  const tours = [...CATEGORY_WALKTHROUGHS, ...subjects.map(explain)];
  for (const events of fc.sample(randomEvents, { seed: 9, numRuns: 25 })) {
    const db = readerOf(events, NOW - 60_000).read(EVERYTHING, NOW);
    expect(offTheMap(db, tours)).toEqual([]);
    expect(namedButHidden(db, [...STORIES, ...tours]).filter(({ isSaid }) => !isSaid)).toEqual([]);
  }
});

it('takes absent, null and wrongly typed fields in every kind', () => {
  const textsOf = (objects: KubeObject[]) => {
    const subjects = objects.filter(({ kind }) => ['Deployment', 'CronJob', 'Namespace'].includes(kind));
    const tours = [...STORIES, ...CATEGORY_WALKTHROUGHS, ...subjects.map((each) => explain(idOf(each)))];
    return play(clusterOf(objects).read(), tours).map(({ text }) => plainText(text));
  };
  const texts = oddClusters(4, textsOf, 5).flatMap(textsOf);
  expect(texts.flatMap(garbleIn)).toEqual([]);
  expect(texts.filter((text) => text.includes('asks for')).length).toBeGreaterThan(0);
});
