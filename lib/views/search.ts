import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isIn, type ObjectId } from '@/lib/k8s/identity';
import type { Node } from '@/lib/k8s/wire';
import type { Role, Summary } from '@/lib/kinds/definition';
import { objectFilter } from './object-filter';
import { runScorer } from './run-scorer';
import { indexFor, type RunIndex } from './search-index';

const MOST_RESULTS = 40;
const PROMINENCE: Partial<Record<Role, number>> = { workload: 3, service: 2 };
/** Up to MOST_IMPLIED Helm releases are listed after the first BEFORE_IMPLIED objects. */
const [BEFORE_IMPLIED, MOST_IMPLIED] = [2, 5];
const BURIED = -45;

export type SearchResults = { total: number; results: { node: Node; by?: string }[] };

type Hit = { summary: Summary; score: number };

export function search(
  db: ClusterView,
  text: string,
  { namespace, most = MOST_RESULTS }: { namespace?: string; most?: number } = {},
): SearchResults {
  const scoresOf = runScorer(db, text);
  const best: Hit[] = [];
  let lowest = -Infinity;
  let total = 0;
  for (const run of db.topology.runsIn(namespace ?? null)) {
    const index = indexFor(db, run);
    const scores = scoresOf(index);
    let utmost: number | undefined;
    for (let row = 0; row < scores.length; row++) {
      const match = scores[row] ?? NaN;
      if (Number.isNaN(match)) continue;
      total++;
      // Most matches cannot reach the top results, and are skipped here without reading their object.
      const summary = match + (utmost ??= utmostIn(db, index)) > lowest ? run[row] : undefined;
      if (summary === undefined) continue;
      const score = match + prominence(db, summary);
      if (score <= lowest) continue;
      best.splice(best.findLastIndex((hit) => hit.score >= score) + 1, 0, { summary, score });
      best.length = Math.min(best.length, most);
      lowest = best[most - 1]?.score ?? -Infinity;
    }
  }
  const filter = objectFilter(db, text);
  const results: SearchResults['results'] = best.map(({ summary }) => ({
    node: db.node(summary.id),
    by: filter(summary)?.by,
  }));
  const implied = impliedMatches(db, text).filter((id) => isIn(id, namespace));
  results.splice(BEFORE_IMPLIED, 0, ...implied.slice(0, MOST_IMPLIED).map((id) => ({ node: db.node(id) })));
  results.push(...implied.slice(MOST_IMPLIED, MOST_IMPLIED + most).map((id) => ({ node: db.node(id) })));
  return { total: total + implied.length, results: results.slice(0, most) };
}

/** A Helm release has no summary to index, so it is found by its id alone. */
function impliedMatches(db: ClusterView, text: string): ObjectId[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return db.impliedIds().filter((id) => words.length > 0 && words.every((word) => id.toLowerCase().includes(word)));
}

/** Among equal matches, ranks a Deployment above its EndpointSlice, for example. */
function prominence(db: ClusterView, { id, kindKey, owners, facts }: Summary): number {
  if (facts.dormant) return BURIED;
  return standing(db.topology.definition(kindKey).role, owners.length === 0, db.isDegraded(id));
}

/** An upper bound on `prominence` for the objects of a run. */
function utmostIn(db: ClusterView, { kind, namespace, hasTopLevel }: RunIndex): number {
  const degraded = db.countsIn(namespace)?.get(kind)?.degraded ?? 0;
  return standing(db.topology.definition(kind).role, hasTopLevel, degraded > 0);
}

function standing(role: Role | undefined, isTopLevel: boolean, isDegraded: boolean): number {
  if (role === 'bookkeeping') return BURIED;
  return (isTopLevel ? 5 : 0) + (role ? (PROMINENCE[role] ?? 1) : 0) + (isDegraded ? 1 : 0);
}
