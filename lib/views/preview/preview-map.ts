// The objects that a proposal changes or breaks, with the edges between them.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { workloadOf } from '@/lib/analysis/posture/workloads';
import { groupBy, unique } from '@/lib/k8s/collections';
import type { ObjectId } from '@/lib/k8s/identity';
import { matches } from '@/lib/k8s/selector';
import type { Edge, Finding, Node } from '@/lib/k8s/wire';
import { withoutName } from '@/lib/views/map/cards';
import { linksOf } from '@/lib/views/map/links';
import type { Card, MapView } from '@/lib/views/map/map-view';
import type { PreviewChange } from './plan';

const MOST_CARDS = 30;
/** How many users of a changed object, or objects named by a finding, are drawn. */
const MOST_NEIGHBOURS = 4;

/** The map before or after the change. */
type Shape = { nodes: Map<ObjectId, Node>; edges: Edge[] };

/** What breaks comes first. A pod or ReplicaSet is drawn as its workload. */
export function shapeOf(db: ClusterView, changes: readonly PreviewChange[], findings: readonly Finding[]): Shape {
  const { topology } = db;
  const lifted = (id: ObjectId): ObjectId => {
    const summary = topology.get(id);
    return summary ? workloadOf(topology, summary).id : id;
  };
  const named = findings.flatMap(({ object, related = [] }) => [object, ...related.slice(0, MOST_NEIGHBOURS)]);
  const changed = changes.flatMap(({ object, through }) =>
    through !== undefined && topology.get(object)?.owners.length !== 0 ? [] : object,
  );
  const core = unique([...named, ...changed].slice(0, 20 * MOST_CARDS).map(lifted)).slice(0, MOST_CARDS);
  const users = core.flatMap((id) =>
    unique(topology.incoming(id, (type) => type !== 'runs-on').map(({ from }) => lifted(from))).slice(
      0,
      MOST_NEIGHBOURS,
    ),
  );
  const ids = unique([...core, ...users]).slice(0, MOST_CARDS);
  const summaries = ids.flatMap((id) => topology.get(id) ?? []);
  const edges = summaries.flatMap(({ id: from, references }) =>
    references.flatMap((reference): Edge[] => {
      const { type, field, inferred } = reference;
      const ends =
        'id' in reference
          ? [reference.id]
          : summaries
              .filter(
                ({ namespace, facts: { templateLabels } }) =>
                  templateLabels && namespace === reference.namespace && matches(reference.selector, templateLabels),
              )
              .map(({ id }) => id);
      return ends.map((to) => ({ from, to, type, field, inferred }));
    }),
  );
  return { nodes: new Map(ids.map((id) => [id, db.node(id)])), edges };
}

export function previewMap(
  before: Shape,
  after: Shape,
  changes: readonly PreviewChange[],
  introduced: readonly Finding[],
): MapView {
  const types = new Map(changes.map(({ object, type }) => [object, type]));
  const broken = groupBy(
    introduced.filter(({ severity }) => severity !== 'info'),
    ({ object }) => object,
  );
  const nodes = [...new Map([...after.nodes, ...before.nodes]).values()].slice(0, MOST_CARDS);
  const isOneNamespace = unique(nodes.flatMap(({ namespace }) => namespace ?? [])).length <= 1;
  const cards = nodes.map(({ id, kind, name, namespace, category, presence }): Card => ({
    key: id,
    shape: 'object',
    ...(types.get(id) !== 'created' && { id }),
    kind,
    name,
    namespace: isOneNamespace ? undefined : (namespace ?? undefined),
    category,
    presence: types.has(id) ? 'present' : presence,
    // A preview cannot predict states.
    state: 'static',
    change: types.get(id),
    warning: broken.get(id)?.map(({ message }) => withoutName(message, id))[0],
    counts: {},
  }));
  const keys = new Set(cards.map(({ key }) => key));
  const causes = introduced.flatMap(({ object: from, related = [], field = '' }) =>
    related.map((to): Edge => ({ from, to, type: 'uses', field })),
  );
  const declared = [...after.edges, ...before.edges];
  const isDeclared = ({ from, to }: Edge): boolean =>
    declared.some((each) => [each.from, each.to].includes(from) && [each.from, each.to].includes(to));
  const edges = [...declared, ...causes.filter((edge) => keys.has(edge.from) && !isDeclared(edge))].filter(
    ({ from, to }) => keys.has(from) && keys.has(to),
  );
  const links = linksOf(edges, String, (edge) => causes.some(({ from, to }) => from === edge.from && to === edge.to));
  return {
    level: 'focus',
    cards: Object.fromEntries(cards.map((card) => [card.key, card])),
    links: Object.fromEntries(links.map((link) => [link.key, link])),
    folded: 0,
  };
}
