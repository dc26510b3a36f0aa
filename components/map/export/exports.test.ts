import ELK from 'elkjs';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, it } from 'vitest';
import { app, CRASHING } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { diagramOfMap } from '@/lib/export/diagram';
import { toDot } from '@/lib/export/dot';
import { toMermaid } from '@/lib/export/mermaid';
import { layOut } from '@/lib/layout/layout';
import { structureOf } from '@/lib/layout/structure';
import { clusterOf } from '@/lib/testing/cluster';
import { mapView, type MapQuery } from '@/lib/views/map/map';
import { MapPicture } from './map-picture';

const WEB = 'apps/Deployment/shop/web';
const objects = app('shop/web', { replicas: 7 }).map((object) =>
  object.metadata.name === 'web-3' ? { ...object, status: CRASHING } : object,
);
const db = clusterOf(objects).read();

async function exportsOf(query: Partial<MapQuery>) {
  const map = mapView(db, { lens: 'relationships', limit: 40, ...query });
  const web = map.cards[WEB];
  if (web) map.cards[WEB] = { ...web, line: '6/7 ready · 12 old revisions', drift: 2 };
  const layout = await layOut(new ELK(), structureOf(map));
  const svg = renderToStaticMarkup(createElement(MapPicture, { map, layout, colourOf: String }));
  const texts = [...svg.matchAll(/<text[^>]*>([^<]*)</g)].map(([, text]) => text);
  return { svg, texts, mermaid: toMermaid(diagramOfMap(map)), dot: toDot(diagramOfMap(map)) };
}

it('exports the count, the pod, its reason, the drift and the way to the cause', async () => {
  const { texts, mermaid, dot } = await exportsOf({ focus: WEB });
  expect(texts).toEqual(expect.arrayContaining(['7 pods', '1 degraded', '3', 'drift', 'leads to the cause']));
  expect(texts).toContainEqual(expect.stringMatching(/^CrashLoopBackOff/));
  expect(mermaid).toContain('7 pods<br/>1 degraded<br/>Pods · 1 degraded, 6 converged<br/>web-3 · CrashLoopBackOff');
  expect(mermaid).toMatch(/drift in 2 fields[^]*"owns, leads to the cause"[^]*linkStyle \d stroke:#d92d20/);
  expect(dot).toMatch(/web-3 · CrashLoopBackOff[^]*label="owns, leads to the cause", color="#d92d20"\]/);
});

it("exports a namespace's bar", async () => {
  const { svg, mermaid } = await exportsOf({});
  expect([...svg.matchAll(/height="6" rx="2" fill="(\w+)"/g)].map(([, fill]) => fill)).toEqual([
    'degraded',
    'converged',
  ]);
  expect(mermaid).toMatch(/\d degraded, \d converged/);
});

it('exports groups', async () => {
  const { texts, mermaid, dot } = await exportsOf({ namespace: 'shop', group: 'label:app' });
  expect(texts).toContain('app=web');
  expect(mermaid).toMatch(/subgraph f0\["app#61;web"\]\n +n0\n +end/);
  expect(dot).toContain(`subgraph cluster_0 { label="app=web"; "${WEB}"; }`);
});
