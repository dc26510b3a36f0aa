import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { PART_OF, TEXT_FACETS, valuesIn, type Part, type TextFacet } from './search-text';

/** The objects of one kind in one namespace, as `Topology.runs` gives them. */
type Run = readonly Summary[];

/**
 * One facet's text for a whole run. `starts` gives each object's offset, and adjacent objects with equal text share
 * one.
 */
type Column = { text: string; starts: number[] };

export type RunIndex = {
  kind: KindKey;
  namespace: string;
  members: readonly ObjectId[];
  hasTopLevel: boolean;
  columns: Partial<Record<TextFacet, Column>>;
};

type RunText = Omit<RunIndex, 'columns'> & { parts: Part[][] };

/** Search uses a text index, because merely visiting every summary of a large cluster is too slow. */
export function indexFor(db: ClusterView, [first]: Run): RunIndex {
  return runIndex(db, `${first?.kindKey ?? ''} ${first?.namespace ?? CLUSTER_SCOPE}`);
}

/** Most writes change only a status and leave this result equal, so the index built from it stays cached. */
const textOfRun = query(({ topology }: ClusterView, key: string): RunText => {
  const [kind = '', namespace = ''] = key.split(' ');
  const [run = []] = topology.runs(kind, namespace);
  const hasTopLevel = run.some(({ owners }) => owners.length === 0);
  const parts = TEXT_FACETS.map((facet) => run.map(PART_OF[facet])).map((each) => (each.some(Boolean) ? each : []));
  return { kind, namespace, members: run.map(({ id }) => id), hasTopLevel, parts };
});

const runIndex = query((db: ClusterView, key: string): RunIndex => {
  const { parts, ...run } = textOfRun(db, key);
  return { ...run, columns: Object.fromEntries(TEXT_FACETS.map((facet, at) => [facet, columnOf(parts[at] ?? [])])) };
});

/** Raises to `score` the score of each object whose text has the needle. */
export function markHits({ text, starts }: Column, needle: string, score: number, scores: number[]): void {
  let row = 0;
  while (row < starts.length) {
    const at = text.indexOf(needle, starts[row]);
    if (at === -1) return;
    while (row < starts.length && (starts[row] ?? 0) <= at) row++;
    for (let hit = row - 1; hit >= 0 && starts[hit] === starts[row - 1]; hit--) {
      if ((scores[hit] ?? 0) < score) scores[hit] = score;
    }
  }
}

function columnOf(parts: readonly Part[]): Column | undefined {
  if (parts.length === 0) return undefined;
  const texts: string[] = [];
  let [start, end] = [0, 0];
  const starts = parts.map((part, row) => {
    if (row > 0 && part === parts[row - 1]) return start;
    // Use a space for an object without values, or it would share the next object's offset.
    const text = valuesIn(part).reduce((all, value) => all + value.text, '') || ' ';
    texts.push(text);
    [start, end] = [end, end + text.length];
    return start;
  });
  return { text: texts.join(''), starts };
}
