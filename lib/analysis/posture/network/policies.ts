import { matches, type Labels, type Selector } from '@/lib/k8s/selector';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import type { Topology } from '@/lib/store/topology';

export function policiesIn(topology: Topology, namespace: string | null): Summary[] {
  return namespace === null ? [] : topology.list(NETWORK_POLICY, namespace);
}

export function selectorOf({ references }: Summary): Selector {
  return references.flatMap((each) => (each.type === 'governs' && 'selector' in each ? each.selector : []));
}

/** Whether a policy applies to a pod of its own namespace that has these labels. */
export function governs({ references }: Summary, labels: Labels): boolean {
  return references.some((each) => each.type === 'governs' && 'selector' in each && matches(each.selector, labels));
}
