import { getOrCreate } from '@/lib/k8s/collections';
import { Inputs, stampOf, type Cluster } from './inputs';

type Entry = { inputs: Inputs; value: unknown; isUsed: boolean };

/** Keeps each result for as long as the files and the live objects that it read stay as they are. */
export class RenderCache {
  /** A key has several entries if it is rendered both before and after its variables are resolved. */
  private readonly entries = new Map<string, Entry[]>();
  private readonly stamps = new Map<string, string>();

  async get<T>(key: string, cluster: Cluster, compute: (inputs: Inputs) => Promise<T> | T): Promise<T> {
    const stamp = (path: string): string => getOrCreate(this.stamps, path, () => stampOf(path));
    const entries = getOrCreate(this.entries, key, () => []);
    const current = entries.find(({ inputs }) => inputs.areCurrent(cluster, stamp));
    if (current) {
      current.isUsed = true;
      return current.value as T;
    }
    const inputs = new Inputs(cluster);
    const value = await compute(inputs);
    entries.push({ inputs, value, isUsed: true });
    return value;
  }

  /** Ends a pass, and forgets what it did not use. */
  sweep(): void {
    this.stamps.clear();
    for (const [key, entries] of this.entries) {
      const kept = entries.filter(({ isUsed }) => isUsed).map((entry) => ({ ...entry, isUsed: false }));
      if (kept.length > 0) this.entries.set(key, kept);
      else this.entries.delete(key);
    }
  }

  haveFilesChanged(): boolean {
    const stamps = new Map<string, string>();
    return [...this.entries.values()]
      .flat()
      .some(({ inputs }) =>
        [...inputs.stamps].some(([path, earlier]) => getOrCreate(stamps, path, () => stampOf(path)) !== earlier),
      );
  }
}
