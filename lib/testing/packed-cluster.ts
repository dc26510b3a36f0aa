import { idOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { clusterOf, NOW, objects } from './cluster';

/** Padded with the first, an object fills a block of the body store. With the second, it is also compressed at once. */
const [BLOCK, PAST_LOOSE] = [' '.repeat(48 << 10), ' '.repeat(2 << 20)];
const FILLER = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'filler', namespace: 'filler' } };

/**
 * A cluster whose objects are each compressed alone, as large ones are, so that its compressor sees whose JSON is
 * needed. Two reads of one object with no other between them count as one.
 */
export function packedCluster(input: string | KubeObject[]) {
  let unpacked: ObjectId[] = [];
  let blocks = 0;
  const compressor = {
    compress(text: string) {
      blocks++;
      return text.trimEnd();
    },
    decompress(text: string) {
      unpacked.push(idOf(JSON.parse(text) as KubeObject));
      return text;
    },
  };
  const cluster = clusterOf([], { compressor, complete: false });
  const write = (more: string | KubeObject[], padding: string) => {
    for (const object of typeof more === 'string' ? objects(more) : more)
      cluster.graph.apply({ type: 'upsert', object }, NOW, JSON.stringify(object) + padding);
  };
  write(input, BLOCK);
  write([FILLER], PAST_LOOSE);
  if (blocks !== [...cluster.graph.ids()].length) throw new Error('The padding no longer fits the body store.');
  cluster.graph.apply({ type: 'coverage', coverage: { kind: '*', namespace: null, status: 'synced' } }, NOW);
  return {
    ...cluster,
    upsert: (more: string | KubeObject[]) => write(more, PAST_LOOSE),
    /** The objects that are decompressed during the work, in order. */
    unpackedBy: (work: () => void) => {
      // The store keeps the block that it read last.
      cluster.graph.body(idOf(FILLER));
      unpacked = [];
      work();
      return [...unpacked];
    },
  };
}
