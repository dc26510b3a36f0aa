import type { KindKey } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';

/** An owner reference has no namespace. The owner is in the dependent's namespace, unless it is cluster-scoped. */
export function ownerNamespace(
  topology: Topology,
  { namespace }: Pick<Summary, 'namespace'>,
  owner: KindKey,
): string | null {
  return (topology.resourceOf(owner)?.namespaced ?? topology.definition(owner).namespaced) ? namespace : null;
}
