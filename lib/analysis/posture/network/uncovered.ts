import type { Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { namespacesIn, workloadsIn, type Workload } from '@/lib/analysis/posture/workloads';
import { nameWithKind } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Labels } from '@/lib/k8s/selector';
import { counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import { otherPolicyCaveats } from './plugins';
import { governs, policiesIn } from './policies';

export const noNetworkPolicy: Rule = {
  id: 'no-network-policy',
  severity: 'info',
  level: 'posture',
  title: 'Pods that no NetworkPolicy covers',
  summary: 'No NetworkPolicy selects these pods, so none limits what they send or accept.',
  help: 'Add a policy with an empty podSelector to deny by default, and then allow what is needed.',
  find: (db, focus) =>
    namespacesIn(db, focus)
      .filter((namespace) => db.topology.covers(NETWORK_POLICY, namespace))
      .flatMap((namespace) => {
        const policies = policiesIn(db.topology, namespace);
        return workloadsIn(db, namespace).flatMap((workload) => observe(workload, policies));
      }),
  caveats: (db, focus) => {
    const unseen = namespacesIn(db, focus).filter((name) => !db.topology.covers(NETWORK_POLICY, name));
    const caveat = `Coverage is not checked in ${listed(unseen)}: not every NetworkPolicy can be seen.`;
    return [...(unseen.length > 0 ? [caveat] : []), ...otherPolicyCaveats(db)];
  },
};

/** Pods have labels that their template lacks, so it is asked only where there are none. */
function observe({ top, pods }: Workload, policies: readonly Summary[]): Observation[] {
  const isOpen = (labels: Labels): boolean => !policies.some((policy) => governs(policy, labels));
  const open = pods.filter(({ labels }) => isOpen(labels));
  if (pods.length > 0 ? open.length === 0 : !isOpen(top.facts.templateLabels ?? {})) return [];
  if (top.kindKey === POD) return [{ object: top.id, message: `No NetworkPolicy selects Pod ${top.name}` }];
  const which = open.length < pods.length ? `${open.length} of the ${counted(pods.length, 'pod')}` : 'the pods';
  const related = open.length > 0 ? open.map(({ id }) => id) : undefined;
  return [{ object: top.id, related, message: `No NetworkPolicy selects ${which} of ${nameWithKind(top.id)}` }];
}
