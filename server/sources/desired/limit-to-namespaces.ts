import { unique } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import { listed } from '@/lib/k8s/text';
import type { Desired } from './merged';

/**
 * Leaves out the manifests outside the namespaces of `-n`. If no namespaced manifest remains, that is reported as a
 * problem, so that a remaining cluster-scoped object cannot make the check pass.
 */
export function limitToNamespaces({ objects, problems }: Desired, namespaces: readonly string[]): Desired {
  const declared = unique([...objects.keys()].flatMap((id) => parseId(id).namespace ?? [])).sort();
  if (namespaces.length === 0 || declared.length === 0) return { objects, problems };
  const isKept = (namespace: string | null): boolean => namespace === null || namespaces.includes(namespace);
  const kept = new Map([...objects].filter(([id]) => isKept(parseId(id).namespace)));
  if (declared.some(isKept)) return { objects: kept, problems };
  const elsewhere: Problem = {
    message: `Nothing in ${listed(namespaces)} was compared with --desired, since its manifests are for ${listed(declared)}.`,
    fix: 'Give -n one of their namespaces, or give --desired the manifests of this one.',
  };
  return { objects: kept, problems: [...problems, elsewhere] };
}
