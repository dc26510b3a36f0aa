import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import { ancestorsOf, runsPods } from '@/lib/store/family';
import { walkFrom, type FocusWalk } from './focus-walk';
import type { Lens } from './map-view';
import { Sketch } from './sketch';

/** With more cards than this, other applications show as one card each. */
const MOST_CARDS_IN_FULL = 16;

/** Every object around one, left to right: what leads to its pods, the pods, then what they use. */
export function focusMap(db: ClusterView, focus: ObjectId, lens: Lens): Sketch {
  const walk = walkFrom(db, focus, lens);
  if ((db.topology.get(focus) ?? db.implied(focus)) === undefined && walk.edges.length === 0) return new Sketch(db);
  const reached = new Set([...walk.family, ...walk.upstream, ...walk.downstream]);
  const callers = callersIn(walk);
  const ownCards = [...reached].filter((id) => !isOfKind(id, POD) && !callers.has(id)).length;
  const inFull = ownCards <= MOST_CARDS_IN_FULL ? draw(db, focus, walk, true) : undefined;
  const sketch = inFull && inFull.cards.size <= MOST_CARDS_IN_FULL ? inFull : draw(db, focus, walk, false);
  for (const id of walk.upstream) {
    const card = sketch.cards.get(sketch.cardOf.get(id) ?? '');
    if (card) card.upstream = true;
  }
  return sketch;
}

function callersIn({ edges }: FocusWalk): Set<ObjectId> {
  return new Set(edges.filter(({ type }) => type === 'calls').map(({ from }) => from));
}

function draw(db: ClusterView, focus: ObjectId, walk: FocusWalk, othersInFull: boolean): Sketch {
  const { topology } = db;
  const sketch = new Sketch(db);
  const others = [...walk.upstream, ...walk.downstream];
  const callers = callersIn(walk);
  const expanded = others.filter((id) => !runsPods(topology, id) || (othersInFull && !callers.has(id)));
  const owners = expanded.flatMap((id) => {
    const summary = runsPods(topology, id) ? topology.get(id) : undefined;
    return summary ? ancestorsOf(topology, summary).map((owner) => owner.id) : [];
  });
  sketch.addObjects(new Set([...walk.family, ...expanded, ...owners]), focus);
  const ownership: Edge[] = [...new Set([...expanded, ...owners])]
    .filter((id) => !walk.family.has(id))
    .flatMap((id) => topology.ownerEdges(id));
  for (const id of others) sketch.addLifted(id);
  sketch.connect([...walk.edges, ...ownership]);
  return sketch;
}
