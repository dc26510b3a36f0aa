import { matches, type Labels } from '@/lib/k8s/selector';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import type { Topology } from '@/lib/store/topology';

export function policiesIn(topology: Topology, namespace: string | null): Summary[] {
  return namespace === null ? [] : topology.list(NETWORK_POLICY, namespace);
}

/** Whether a policy applies to a pod of its own namespace that has these labels. */
export function governs({ references }: Summary, labels: Labels): boolean {
  return references.some((each) => each.type === 'governs' && 'selector' in each && matches(each.selector, labels));
}
