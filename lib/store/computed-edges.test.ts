import { describe, expect, it } from 'vitest';
import { make } from '@/lib/analysis/incidents/root-cause/testing/objects';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf } from '@/lib/testing/cluster';
import { objectDetail } from '@/lib/views/object-detail';
import { unfoldedGraph, type UnfoldedGraph } from '@/lib/views/unfolded-graph';
import type { Folds } from './computed-edges';

const POLICY = 'networking.k8s.io/NetworkPolicy';
const range = (size: number) => Array.from({ length: size }, (_, index) => index);
const pod = (place: string, app: string) => make('v1', 'Pod', `${place}/${app}`, {}, { labels: { app } });
const policy = (name: string, spec: JsonObject) => make('networking.k8s.io/v1', 'NetworkPolicy', name, { spec });

const neighbours = (size: number) =>
  range(size).flatMap((index) => [
    pod('shop', `app-${index}`),
    policy(`shop/app-${index}`, {
      podSelector: { matchLabels: { app: `app-${index}` } },
      ingress: [{ from: [{ podSelector: {} }] }],
    }),
  ]);
const tenants = (size: number) =>
  range(size).flatMap((index) => [
    make('v1', 'Namespace', `team-${index}`),
    pod(`team-${index}`, 'web'),
    policy(`team-${index}/dns`, { podSelector: {}, egress: [{ to: [{ namespaceSelector: {} }] }] }),
  ]);

/** What a policy allows, through the node of a shared peer if there is one. */
function allowedBy({ edges }: UnfoldedGraph, id: string): string[] {
  const next = (from: string, type: string) =>
    edges.filter((edge) => edge.from === from && edge.type === type).map(({ to }) => to);
  return next(id, 'allows').flatMap((to) => (to.includes('/LabelSelector/') ? next(to, 'selects') : to));
}

describe('a peer that many policies share', () => {
  it('has an edge from each policy to each pod while they are few', () => {
    const { edges } = unfoldedGraph(clusterOf(neighbours(20)).read(), []);
    expect(edges.filter(({ type, to }) => type === 'allows' && to.startsWith('core/Pod/'))).toHaveLength(400);
  });

  it.each([[[]], [['shop']]])('is one implied node in the graph of %j when they are many', (namespaces) => {
    const graph = unfoldedGraph(clusterOf(neighbours(150)).read(), namespaces);
    expect(graph.edges.filter(({ type }) => type === 'allows' || type === 'selects')).toHaveLength(300);
    expect(allowedBy(graph, `${POLICY}/shop/app-7`)).toHaveLength(150);
    expect(graph.nodes.filter(({ presence }) => presence === 'implied')).toMatchObject([
      { name: 'all pods in namespace shop' },
    ]);
  });

  it('keeps the policies of other namespaces that allow one', () => {
    const graph = unfoldedGraph(clusterOf(tenants(150)).read(), ['_']);
    expect(graph.edges.filter(({ type }) => type === 'allows')).toHaveLength(150);
    expect(allowedBy(graph, `${POLICY}/team-3/dns`)).toHaveLength(150);
    const ids = new Set(graph.nodes.map(({ id }) => id));
    expect(graph.edges.filter(({ from, to }) => !ids.has(from) || !ids.has(to))).toEqual([]);
  });

  it('has each edge once when only some of the policies also reach other namespaces', () => {
    const from = [{ podSelector: {} }, { namespaceSelector: { matchLabels: { team: 'ops' } } }];
    const distant = range(150).map((index) => policy(`shop/ops-${index}`, { podSelector: {}, ingress: [{ from }] }));
    const db = clusterOf([...neighbours(150), ...distant]).read();
    const folds: Folds = new Map();
    const edges = range(150).flatMap((index) =>
      db.incoming(`core/Pod/shop/app-${index}`, (type) => type === 'allows', folds),
    );
    expect(edges.length).toBe(300);
  });

  it("is still listed policy by policy in a pod's inspector", () => {
    const { relations = [] } = objectDetail(clusterOf(neighbours(150)).read(), 'core/Pod/shop/app-3') ?? {};
    const allows = relations.find(({ type }) => type === 'allows');
    expect(allows?.total).toBe(150);
    expect(allows?.items[0]?.edges).toMatchObject([
      { from: `${POLICY}/shop/app-0`, to: 'core/Pod/shop/app-3', field: 'spec.ingress[0].from[0]' },
    ]);
  });
});
