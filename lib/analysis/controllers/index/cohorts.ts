import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey, KubeObject, ObjectId } from '@/lib/k8s/identity';
import { isRecord, type JsonObject } from '@/lib/k8s/json';
import type { Summary } from '@/lib/kinds/definition';

/** The parts of an object that have different writers. `spec` is all its content, such as a ConfigMap's data. */
export const PARTS = ['spec', 'scale', 'status', 'finalizers', 'metadata'] as const;
export type Part = (typeof PARTS)[number];

export type ManagedPart = { manager: string; part: Part };

/** A cohort is the objects of one kind with the same owner kind and the same writers. A cluster has a few hundred. */
export type Cohort = {
  kind: KindKey;
  owner?: KindKey;
  /** Empty if the objects have no `managedFields`. */
  claims: readonly ManagedPart[];
  members: Map<string | null, Set<ObjectId>>;
};

/** Read without `Field`, since this runs for every write in the cluster. */
export function entriesOf({ metadata: { managedFields } }: KubeObject): JsonObject[] {
  return Array.isArray(managedFields) ? managedFields.filter(isRecord) : [];
}

/** The parts that one `managedFields` entry owns, the most significant first. */
export function claimsOf({ manager: name, subresource, fieldsV1: fields }: JsonObject): ManagedPart[] {
  if (!isRecord(fields)) return [];
  const manager = typeof name === 'string' && name !== '' ? name : 'unknown';
  if (subresource === 'scale') return [{ manager, part: 'scale' }];
  const { 'f:metadata': metadata, 'f:status': status } = fields;
  const marks = isRecord(metadata) ? Object.keys(metadata) : [];
  const claims: ManagedPart[] = [];
  const add = (part: Part, isWritten: boolean): void => {
    if (isWritten) claims.push({ manager, part });
  };
  add(
    'spec',
    subresource !== 'status' && Object.keys(fields).some((key) => key !== 'f:metadata' && key !== 'f:status'),
  );
  // A Go client sends an empty status with everything that it creates.
  add('status', isRecord(status) && Object.keys(status).some((key) => key !== '.'));
  add('finalizers', marks.includes('f:finalizers'));
  add('metadata', claims.length === 0 && marks.length > 0);
  return claims;
}

export function ownerKindOf({ owners }: Summary): KindKey | undefined {
  return (owners.find(({ controller }) => controller) ?? owners[0])?.kind;
}

/** Sorts every object into its cohort, at the cost of one set entry each. */
export class Cohorts {
  private readonly byKind = new Map<KindKey, Map<string, Cohort>>();

  all(): Cohort[] {
    return [...this.byKind.values()].flatMap((cohorts) => [...cohorts.values()]);
  }

  of({ id, kindKey, namespace }: Summary): Cohort | undefined {
    for (const cohort of this.byKind.get(kindKey)?.values() ?? []) {
      if (cohort.members.get(namespace)?.has(id)) return cohort;
    }
    return undefined;
  }

  /** Returns true if a cohort appeared in a namespace or disappeared from one, as `remove` does. */
  put(summary: Summary, claims: readonly ManagedPart[], isKnown: boolean): boolean {
    const { id, kindKey: kind, namespace } = summary;
    const owner = ownerKindOf(summary);
    const key = keyOf(owner, claims);
    if (isKnown && this.byKind.get(kind)?.get(key)?.members.get(namespace)?.has(id)) return false;
    const hasLeft = isKnown && this.remove(summary);
    const cohorts = getOrCreate(this.byKind, kind, () => new Map());
    const { members } = getOrCreate(cohorts, key, () => ({ kind, owner, claims, members: new Map() }));
    return getOrCreate(members, namespace, () => new Set()).add(id).size === 1 || hasLeft;
  }

  remove(summary: Summary): boolean {
    const cohort = this.of(summary);
    const ids = cohort?.members.get(summary.namespace);
    ids?.delete(summary.id);
    if (cohort === undefined || ids?.size !== 0) return false;
    cohort.members.delete(summary.namespace);
    if (cohort.members.size === 0) this.byKind.get(cohort.kind)?.delete(keyOf(cohort.owner, cohort.claims));
    return true;
  }
}

/** The API server orders entries by time, and the key must not depend on that order. */
function keyOf(owner: KindKey | undefined, claims: readonly ManagedPart[]): string {
  const names = claims.map(({ manager, part }) => `${part} ${manager}`);
  return `${owner ?? ''}\n${names.sort().join('\n')}`;
}
