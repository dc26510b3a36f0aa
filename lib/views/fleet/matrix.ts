// Workloads or releases by cluster, with the odd one out marked.
import { getOrCreate, groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { compareNames, shortRevision } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import type { MatrixRows, Running, Versions } from './versions';

export const MOST_ROWS = 5000;

export type MatrixCell =
  | { presence: 'missing' | 'unseen' }
  | {
      presence: 'present';
      state: State;
      /** A workload's images, or a release's commit or chart version. Empty when that cannot be read. */
      versions: readonly string[];
      /** The shortest form of `versions` that tells the clusters apart. */
      label: string;
      /** This cell differs from the version that the most clusters run. */
      isOdd?: true;
      /** The cluster to compare with: the first that runs the commonest different version, or else any other. */
      compareWith?: string;
    };

/** `cells` are in the order of the matrix's `clusters`. */
export type MatrixRow = { id: ObjectId; differs: boolean; cells: MatrixCell[] };

export type Matrix = {
  by: MatrixRows;
  clusters: string[];
  /** Rows that differ between clusters come first. */
  rows: MatrixRow[];
  /** The number of rows that pass the filter. */
  total: number;
  differing: number;
};

type Column = Versions & { cluster: string };
type Options = { by: MatrixRows; q?: string; limit: number };
type Line = { id: ObjectId; found: (Running | undefined)[]; differs: boolean; isShared: boolean };

export function matrix(columns: readonly Column[], { by, q = '', limit }: Options): Matrix {
  const byId = new Map<ObjectId, Line['found']>();
  for (const [index, { running }] of columns.entries())
    for (const each of running) getOrCreate(byId, each.id, () => columns.map(() => undefined))[index] = each;
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const lines = [...byId].flatMap(([id, found]): Line[] => {
    const keys = found.flatMap((each) => keyOf(each) ?? []);
    const distinct = unique(keys);
    const text = [id, ...distinct].join(' ').toLowerCase();
    if (!words.every((word) => text.includes(word))) return [];
    return [{ id, found, differs: distinct.length > 1, isShared: keys.length > 1 }];
  });
  const placeOf = (id: ObjectId): string => id.split('/').slice(2).join(' ');
  lines.sort(
    (a, b) =>
      Number(b.differs) - Number(a.differs) ||
      Number(b.isShared) - Number(a.isShared) ||
      compareNames(placeOf(a.id), placeOf(b.id)) ||
      compareNames(a.id, b.id),
  );
  return {
    by,
    clusters: columns.map(({ cluster }) => cluster),
    rows: lines.slice(0, limit).map((line) => rowOf(line, columns, by)),
    total: lines.length,
    differing: lines.filter(({ differs }) => differs).length,
  };
}

/** A version that cannot be read neither agrees nor differs. */
function keyOf(running: Running | undefined): string | undefined {
  return running?.versions.length ? running.versions.toSorted().join(' ') : undefined;
}

function rowOf({ id, found, differs }: Line, columns: readonly Column[], by: MatrixRows): MatrixRow {
  const known = columns.flatMap(({ cluster }, index) => {
    const key = keyOf(found[index]);
    return key === undefined ? [] : { cluster, key };
  });
  const camps = [...groupBy(known, ({ key }) => key).values()].sort((a, b) => b.length - a.length);
  const usual = (camps[0]?.length ?? 0) > (camps[1]?.length ?? 0) ? camps[0]?.[0].key : undefined;
  const all = found.flatMap((each) => (each?.versions.length ? [each.versions] : []));
  const labelOf =
    by === 'workloads' ? imageLabeller(all) : (versions: readonly string[]) => shortRevision(versions.join());
  const cells = columns.map((column, index): MatrixCell => {
    const running = found[index];
    if (running === undefined) return { presence: isSeen(column, id) ? 'missing' : 'unseen' };
    const [{ state, versions }, key] = [running, keyOf(running)];
    const others = camps.flat().filter(({ cluster }) => cluster !== column.cluster);
    return {
      presence: 'present',
      state,
      versions,
      label: labelOf(versions),
      ...(key !== undefined && usual !== undefined && key !== usual && { isOdd: true }),
      compareWith: (others.find((other) => other.key !== key) ?? others[0])?.cluster,
    };
  });
  return { id, differs, cells };
}

function isSeen({ partlySeen, isListing }: Column, id: ObjectId): boolean {
  const { kindKey, namespace } = parseId(id);
  return !isListing && (partlySeen[kindKey]?.includes(namespace ?? '') ?? true);
}

/** Leaves out the images that all clusters share, such as a sidecar's, and then gives the shortest form that differs. */
function imageLabeller(all: readonly (readonly string[])[]): (images: readonly string[]) => string {
  const every = unique(all.flat());
  const telling = every.filter((image) => !all.every((images) => images.includes(image)));
  const shown = telling.length > 0 ? telling : every;
  const withName = (image: string): string => shortRevision(image.slice(image.lastIndexOf('/') + 1));
  const tagOf = (image: string): string => /[:@](.*)/.exec(withName(image))?.[1] ?? 'latest';
  const hasOneName = unique(shown.map((image) => withName(image).replace(/[:@].*/, ''))).length === 1;
  const form = [...(hasOneName ? [tagOf] : []), withName].find(
    (each) => unique(shown.map(each)).length === shown.length,
  );
  return (images) => {
    const own = images.filter((image) => shown.includes(image));
    return (own.length > 0 ? own.map(form ?? String) : images.map(withName)).join(', ');
  };
}
