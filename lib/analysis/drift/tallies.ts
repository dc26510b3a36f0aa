import { getOrCreate } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import type { DriftResult } from './comparer';
import type { DeclarationSource } from './types';

/** What is kept of each compared object. The whole examination is kept only for those with something to report. */
type Tally = {
  type: DeclarationSource['type'];
  isUnseen: boolean;
  /** Why it, or one of its fields, could not be compared. */
  incomparable?: string;
  findings: readonly Finding[];
  ignored: number;
  examination?: DriftResult;
};

/** How many objects were compared with each type of declaration, and how many of a Helm release could not be. */
type Sums = Record<DeclarationSource['type'] | 'unseenInReleases', number>;

/** The tally of each object, kept with its sums so that no view has to add up the whole cluster. */
export class Tallies {
  /** The objects with a field that is ignored. */
  readonly ignoring = new Set<ObjectId>();
  private readonly byId = new Map<ObjectId, Tally>();
  private readonly total = noSums();
  private readonly byNamespace = new Map<string | null, Sums>();

  [Symbol.iterator](): Iterator<[ObjectId, Tally]> {
    return this.byId.entries();
  }

  get(id: ObjectId): Tally | undefined {
    return this.byId.get(id);
  }

  has(id: ObjectId): boolean {
    return this.byId.has(id);
  }

  /** Of the whole cluster for null. */
  sums(namespace: string | null): Readonly<Sums> {
    return namespace === null ? this.total : (this.byNamespace.get(namespace) ?? noSums());
  }

  set(id: ObjectId, tally: Tally): void {
    this.delete(id);
    this.byId.set(id, tally);
    if (tally.ignored > 0) this.ignoring.add(id);
    this.count(id, tally, 1);
  }

  delete(id: ObjectId): void {
    const tally = this.byId.get(id);
    if (tally === undefined) return;
    this.byId.delete(id);
    this.ignoring.delete(id);
    this.count(id, tally, -1);
  }

  private count(id: ObjectId, tally: Tally, step: 1 | -1): void {
    const sum = sumFor(tally);
    if (sum === undefined) return;
    const { namespace } = parseId(id);
    const sums = getOrCreate(this.byNamespace, namespace, noSums);
    sums[sum] += step;
    this.total[sum] += step;
    if (step < 0 && !Object.values(sums).some(Boolean)) this.byNamespace.delete(namespace);
  }
}

function noSums(): Sums {
  return { file: 0, helm: 0, 'last-applied': 0, baseline: 0, none: 0, unseenInReleases: 0 };
}

function sumFor({ type, isUnseen, examination }: Tally): keyof Sums | undefined {
  if (isUnseen) return type === 'helm' ? 'unseenInReleases' : undefined;
  if (type !== 'none') return type;
  const differences = [...(examination?.fields ?? []), ...(examination?.ignored ?? [])];
  return differences.some(({ change }) => change === 'edited') ? type : undefined;
}
