import { expect, it } from 'vitest';
import type { Json } from '@/lib/k8s/json';
import { CUT_SHORT, isTooDeep } from '@/lib/k8s/nesting';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { Inventory } from './inventory';

it('passes on an object that nests too deeply cut and marked, and any other untouched', () => {
  const events: SourceEvent[] = [];
  const inventory = new Inventory('example.com/Widget', (event) => events.push(event));
  const widget = (levels: number) => ({
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: `w${levels}` },
    spec: JSON.parse(`${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}`) as Json,
  });
  for (const levels of [200, 201, 10_000]) inventory.upsert(widget(levels));
  const objects = events.flatMap((event) => (event.type === 'upsert' ? [event.object] : []));
  expect(objects.map((object) => CUT_SHORT in object)).toEqual([false, true, true]);
  expect(objects.filter((object) => isTooDeep(object))).toEqual([]);
  expect(objects[0]).toEqual(widget(200));
});
