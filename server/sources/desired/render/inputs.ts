import { readdirSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';

/** What a render may ask of the cluster. Objects are redacted. */
export type Cluster = {
  /** The live object, else the one that the repository declares. */
  get(id: ObjectId): KubeObject | undefined;
  live(id: ObjectId): KubeObject | undefined;
  list(kind: KindKey, labels?: Record<string, string>): KubeObject[];
  /** Provably absent. */
  isMissing(id: ObjectId): boolean;
  /** Undefined for a kind that the source does not describe. */
  isNamespaced(kind: KindKey): boolean | undefined;
  capabilities(): { kubeVersion?: string; apiVersions: string[] };
  /** The checkout folder that matches a Flux or Argo CD source. */
  rootOf(source: string): string | undefined;
};

type Question<T> = (cluster: Cluster) => T;

/**
 * A stamp that changes when the file is written, replaced, created or removed. A trailing separator stamps a folder's
 * listing.
 */
export function stampOf(path: string): string {
  try {
    if (path.endsWith(sep)) return readdirSync(path).join('/');
    const entry = statSync(path);
    // A pipe has a constant stamp, since its times change as it is written and it can be read only once.
    return entry.isFile() ? [entry.ino, entry.size, entry.mtimeMs, entry.ctimeMs].join() : String(entry.mode);
  } catch {
    return 'absent';
  }
}

/** Records what one render reads, so that it runs again only when one of those things changes. */
export class Inputs {
  readonly stamps = new Map<string, string>();
  private readonly answers: [Question<unknown>, unknown][] = [];

  constructor(private readonly cluster: Cluster) {}

  /** Call it before reading, so that a write during the read is seen next time. */
  watch(path: string): void {
    if (!this.stamps.has(path)) this.stamps.set(path, stampOf(path));
  }

  watchNames(folder: string): void {
    this.watch(folder.endsWith(sep) ? folder : folder + sep);
  }

  /** Ask for as little as possible. If a whole object is read, every status write to it triggers a render. */
  ask<T>(question: Question<T>): T {
    const answer = question(this.cluster);
    this.answers.push([question, answer]);
    return answer;
  }

  areCurrent(cluster: Cluster, stamp: (path: string) => string): boolean {
    return (
      [...this.stamps].every(([path, earlier]) => stamp(path) === earlier) &&
      this.answers.every(([question, answer]) => deepEqual(question(cluster), answer))
    );
  }
}
