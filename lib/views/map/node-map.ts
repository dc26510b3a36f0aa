import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { NODE, POD } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import { namedIds } from '@/lib/kinds/targets';
import { topOf } from '@/lib/store/family';
import { objectCard, podsCard } from './cards';
import { NO_NODE } from './groups';
import { Sketch } from './sketch';

/** Where a namespace's pods run: a frame for each Node, with a card for each workload that has pods there. */
export function nodeMap(db: ClusterView, namespace: string): Sketch {
  const { topology } = db;
  const sketch = new Sketch(db);
  for (const [frame, pods] of groupBy(topology.list(POD, namespace), (pod) => namedIds(pod, NODE)[0] ?? NO_NODE)) {
    for (const [focus, siblings] of groupBy(pods, (pod) => topOf(topology, pod).id)) {
      const card =
        focus === siblings[0].id
          ? objectCard(db, focus)
          : {
              ...podsCard(db, `pods ${focus} ${frame}`, siblings),
              name: topOf(topology, siblings[0]).name,
              line: counted(siblings.length, 'pod'),
              opens: { focus },
            };
      sketch.add(
        { ...card, frame },
        siblings.map(({ id }) => id),
      );
    }
  }
  return sketch;
}
