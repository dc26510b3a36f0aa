import type { Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { namespacesIn, workloadsIn, type Workload } from '@/lib/analysis/posture/workloads';
import { nameWithKind } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { SelectorIndex } from '@/lib/k8s/selector-index';
import { counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { NETWORK_POLICY } from '@/lib/kinds/networking/keys';
import { PluginPolicies } from './plugin-policies';
import { otherPolicyCaveats } from './plugins';
import { governs, policiesIn, selectorOf } from './policies';

export const noNetworkPolicy: Rule = {
  id: 'no-network-policy',
  severity: 'info',
  level: 'posture',
  title: 'Pods that no NetworkPolicy covers',
  summary: 'No policy of Kubernetes, Cilium or Calico selects these pods, so none limits their traffic.',
  help: 'Add a policy with an empty podSelector to deny by default, and then allow what is needed.',
  find: (db, focus) => {
    const plugins = new PluginPolicies(db.topology);
    return namespacesIn(db, focus)
      .filter((namespace) => db.topology.covers(NETWORK_POLICY, namespace))
      .flatMap((namespace) => {
        const policies = SelectorIndex.of(policiesIn(db.topology, namespace), selectorOf);
        const isOpen = (subject: Summary): boolean => {
          const labels = subject.facts.templateLabels ?? subject.labels;
          return (
            !policies.candidates(labels).some((policy) => governs(policy, labels)) &&
            plugins.selecting(subject).length === 0
          );
        };
        return workloadsIn(db, namespace).flatMap((workload) => observe(workload, isOpen));
      });
  },
  caveats: (db, focus) => {
    const unseen = namespacesIn(db, focus).filter((name) => !db.topology.covers(NETWORK_POLICY, name));
    const caveat = `Coverage is not checked in ${listed(unseen)}: not every NetworkPolicy can be seen.`;
    return [...(unseen.length > 0 ? [caveat] : []), ...otherPolicyCaveats(db)];
  },
};

/** Pods can have labels that their template lacks, so the template is checked only if there are no pods. */
function observe({ top, pods }: Workload, isOpen: (subject: Summary) => boolean): Observation[] {
  const open = pods.filter(isOpen);
  if (pods.length > 0 ? open.length === 0 : !isOpen(top)) return [];
  if (top.kindKey === POD) return [{ object: top.id, message: `No NetworkPolicy selects Pod ${top.name}` }];
  const which = open.length < pods.length ? `${open.length} of the ${counted(pods.length, 'pod')}` : 'the pods';
  const related = open.length > 0 ? open.map(({ id }) => id) : undefined;
  return [{ object: top.id, related, message: `No NetworkPolicy selects ${which} of ${nameWithKind(top.id)}` }];
}
