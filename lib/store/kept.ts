// What is worked out once and used by later readings, until what it came from changes.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Topology } from './topology';

/** For what follows from one object's body and the key, until the object is next written. Only the last key is kept. */
export function keptPerWrite<T>(
  compute: (object: Field, key: string) => T,
): (topology: Topology, id: ObjectId, key: string) => T {
  const kept = new WeakMap<WeakKey, { key: string; value: T }>();
  return (topology, id, key) => {
    const stamp = topology.stamp(id);
    const known = stamp && kept.get(stamp);
    if (known?.key === key) return known.value;
    const value = compute(new Field(topology.body(id)), key);
    if (stamp) kept.set(stamp, { key, value });
    return value;
  };
}

/** For what follows from the objects in one namespace and their states, in one scope. */
export function keptPerNamespace<T>(
  compute: (db: ClusterView, namespace: string) => T,
): (db: ClusterView, namespace: string) => T {
  const byScope = new WeakMap<Topology, Map<string, { version: number; value: T }>>();
  return (db, namespace) => {
    const version = db.versionOf(namespace);
    if (version === undefined) return compute(db, namespace);
    const kept = byScope.get(db.topology) ?? new Map<string, { version: number; value: T }>();
    byScope.set(db.topology, kept);
    // Namespaces come and go, and those that went must not pile up.
    if (kept.size > 2 * db.counts.size) kept.clear();
    const known = kept.get(namespace);
    if (known?.version === version) return known.value;
    const value = compute(db, namespace);
    kept.set(namespace, { version, value });
    return value;
  };
}
