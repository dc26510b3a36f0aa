import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { EVERYTHING } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import type { Source } from '@/server/sources/source';

/** What Driftmap knows of a source after its first sync. */
export async function readSource(source: Source): Promise<ClusterView> {
  const engine = new Engine(source).start();
  const problem = await engine.firstSync();
  await engine.stop();
  if (problem) throw new Error(problem.message);
  return engine.read(EVERYTHING);
}
