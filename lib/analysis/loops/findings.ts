import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import { query } from '@/lib/query/query';
import type { TopologyDb } from '@/lib/store/topology';
import { describeLoop } from './describe';
import { LoopDetector, LOOPS } from './detector';

/** The loops that are going on, and that the viewer may see. */
export const loopFindings = query(({ topology, cache }: TopologyDb) => {
  topology.read(LOOPS);
  return (
    topology.graph
      .index(LoopDetector)
      .all()
      // Pod replacements are reported on the owner, but reveal its pods, so the viewer must be allowed to see those.
      .filter(
        ({ type, object }) => topology.allows(object) && (type !== 'replacement' || topology.allows(podBeside(object))),
      )
      .filter(({ until }) => !cache.reached(until))
      .map((loop) => describeLoop(loop, topology))
      .sort((a, b) => compareText(a.id, b.id))
  );
});

function podBeside(id: ObjectId): ObjectId {
  const { namespace, name } = parseId(id);
  return objectId(POD, namespace, name);
}
