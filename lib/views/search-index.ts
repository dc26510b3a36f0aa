import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { CLUSTER_SCOPE, type KindKey } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import { PART_OF, TEXT_FACETS, valuesIn, type TextFacet } from './search-text';

/** The objects of one kind in one namespace, as `Topology.runs` gives them. */
type Run = readonly Summary[];

/** One facet of a whole run. `starts` says where each object's text begins: neighbours with the same text share it. */
type Column = { text: string; starts: number[] };

export type RunIndex = {
  kind: KindKey;
  namespace: string;
  /** The reading for which it was last found to hold. */
  checked: { topology: Topology; version?: number };
  members: Summary[];
  hasTopLevel: boolean;
  columns: Partial<Record<TextFacet, Column>>;
};

// Merely to visit each summary of a large cluster takes longer than a search may, as they lie all over the heap. A run
// is seen whole or not at all, so all viewers share its index.
const indexes = new WeakMap<Run, RunIndex>();

/** Makes the index of a run, unless the last one still holds. */
export function indexFor(db: ClusterView, run: Run): RunIndex {
  const { topology } = db;
  const known = indexes.get(run);
  const namespace = known?.namespace ?? run[0]?.namespace ?? CLUSTER_SCOPE;
  const version = db.versionOf(namespace);
  const isChecked = known?.checked.topology === topology && known.checked.version === version;
  // An object that comes and goes between two readings leaves the version as it was.
  if (isChecked && known.members.length === run.length) return known;
  const checked = { topology, version };
  if (known && catchUp(known.members, run)) return Object.assign(known, { checked });
  const index: RunIndex = {
    kind: run[0]?.kindKey ?? '',
    namespace,
    checked,
    members: [...run],
    hasTopLevel: run.some(({ owners }) => owners.length === 0),
    columns: {},
  };
  for (const facet of TEXT_FACETS) index.columns[facet] = columnOf(run, facet);
  indexes.set(run, index);
  return index;
}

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

/** Takes in the changes that search cannot see, which most are. False if there was another. */
function catchUp(members: Summary[], run: Run): boolean {
  if (members.length !== run.length) return false;
  for (let row = 0; row < run.length; row++) {
    const before = members[row];
    const after = run[row];
    if (before === after) continue;
    if (!before || !after || before.owners !== after.owners) return false;
    if (TEXT_FACETS.some((facet) => PART_OF[facet](before) !== PART_OF[facet](after))) return false;
    members[row] = after;
  }
  return true;
}

function columnOf(run: Run, facet: TextFacet): Column | undefined {
  const parts = run.map(PART_OF[facet]);
  if (parts.every((part) => part === undefined)) return undefined;
  const texts: string[] = [];
  let [start, end] = [0, 0];
  const starts = parts.map((part, row) => {
    if (row > 0 && part === parts[row - 1]) return start;
    // An object without values must not seem to share those of the next.
    const text = valuesIn(part).reduce((all, value) => all + value.text, '') || ' ';
    texts.push(text);
    [start, end] = [end, end + text.length];
    return start;
  });
  return { text: texts.join(''), starts };
}
