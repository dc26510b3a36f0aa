import { expect, it } from 'vitest';
import { screen } from '@/lib/api/screen';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { isEventId } from '@/lib/k8s/events';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { withinDepth } from '@/lib/k8s/nesting';
import { EVERYTHING } from '@/lib/k8s/scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { garbleIn, oddClusters } from '@/lib/testing/odd-objects';
import { LENSES } from '@/lib/views/map/map-view';
import { objectDetail } from '@/lib/views/object-detail';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { iso, watched } from '@/server/history/testing/watched';
import { reopened } from '@/server/sources/recording/testing/reopened';

const SCREENS = [
  ...screenQuerySchema.shape.view.unwrap().options.flatMap((view) => [{ view }, { view, namespace: 'a' }]),
  ...LENSES.map((lens) => ({ view: 'map', namespace: 'a', lens })),
  { view: 'hierarchy', kind: 'all' },
];

function inspectAll(objects: KubeObject[]) {
  const db = clusterOf(objects).read();
  return objects.map((object) => objectDetail(db, idOf(object)));
}

/** Each version is by a manager of its own, with the next odd object as its last-applied. */
function written(object: KubeObject, applied: KubeObject, version: number, manager: string): KubeObject {
  const managedFields = [{ manager, operation: 'Update', time: iso(NOW + version * 1000), fieldsV1: { 'f:spec': {} } }];
  const annotations = { [LAST_APPLIED]: JSON.stringify(applied) };
  const extra = version % 4 === 3 ? {} : { managedFields, annotations };
  return { ...object, metadata: { ...object.metadata, ...extra, resourceVersion: String(version + 1) } };
}

it('odd objects of every kind stop no screen, route, comparison, loop or history', async () => {
  const [one = [], other = [], desired = []] = oddClusters(3, inspectAll, 4);
  const versionsOf = (version: number) => {
    const [objects, applied] = version % 2 ? [other, one] : [one, other];
    return objects.map((object, index) => written(object, applied[index]!, version, `kubectl-${version % 2}`));
  };
  const live = watched();
  await live.list(versionsOf(0));
  const changed = desired.filter((_, index) => index % 2).map((object) => ({ object, file: 'odd.yaml', lines: 1 }));
  live.emit({ type: 'desired', changed, removed: [], problems: [] });
  for (let version = 1; version <= 6; version++) live.after(1000, ...versionsOf(version));
  await live.settle();

  const ids = one.map(idOf).filter((id) => !isEventId(id));
  const queries = [...SCREENS, ...ids.map((id) => ({ view: 'map', focus: id, selected: id }))];
  const db = live.engine.read(EVERYTHING);
  const texts = queries.map((query) => JSON.stringify(screen(db, screenQuerySchema.parse(query))));
  const asks: [string, string][] = [
    ['findings', ''],
    ['graph', ''],
    ['graph', `at=${iso(NOW + 3500)}`],
    ['search', 'q=a'],
    ['timeline', ''],
    ['changes', 'limit=200'],
    ['compare', `from=${iso(NOW + 1500)}&limit=200`],
    ...ids.flatMap((id): [string, string][] => [
      ['impact', `id=${id}`],
      ['containers', `id=${id}`],
    ]),
  ];
  for (const [route, query] of asks) texts.push(JSON.stringify(await live.ask(route, query)));
  expect(texts.flatMap(garbleIn)).toEqual([]);
  expect(live.history.status.problem).toBeUndefined();
  expect(texts.join()).not.toMatch(/is not a function|is not iterable|Cannot read prop|Invalid time/);
  // The objects were whole enough to reach all of these.
  for (const rule of ['drift', 'fight', 'missing-reference']) expect(texts.join()).toContain(`"rule":"${rule}"`);
});

it('an object that was cut for its depth is unknown with the reason, and can be shown, recorded and read back', async () => {
  const deep = (leaf: number) => `${'{"a":'.repeat(9000)}${leaf}${'}'.repeat(9000)}`;
  const head = (name: string) => ({
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name, namespace: 'a', uid: name },
  });
  const widget = (leaf: number) => withinDepth({ ...head('deep'), spec: { leaf, a: JSON.parse(deep(leaf)) as Json } });
  const annotated = head('annotated');
  const annotations = { [LAST_APPLIED]: `${JSON.stringify(annotated).slice(0, -1)},"spec":${deep(0)}}` };
  const live = watched();
  await live.list([widget(1), { ...annotated, metadata: { ...annotated.metadata, annotations } }]);
  live.after(1000, widget(2));

  const copy = await reopened(Buffer.from(await (await live.respond('recording')).arrayBuffer()));
  for (const { engine, ask } of [live, copy]) {
    const db = engine.read(EVERYTHING);
    expect(db.unreadable).toEqual([]);
    expect(db.health('example.com/Widget/a/deep')).toMatchObject({
      state: 'unknown',
      detail: expect.stringContaining('deeper than the limit of 200 levels'),
    });
    for (const name of ['deep', 'annotated']) {
      expect(JSON.stringify(await ask('object', `id=example.com/Widget/a/${name}`))).not.toContain('call stack');
    }
    expect(JSON.stringify(await ask('changes'))).toContain('spec.leaf');
  }
});
