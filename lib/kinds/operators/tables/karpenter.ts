import { NODE } from '@/lib/k8s/kind-keys';
import type { OperatorTable, ReferenceRow } from '@/lib/kinds/operators/table';

const nodeClass = (path: string): ReferenceRow => ({
  path,
  to: ['karpenter.k8s.aws/EC2NodeClass'],
  otherKinds: 'required',
});

export const KARPENTER: OperatorTable = {
  groups: ['karpenter.sh'],
  category: 'infrastructure',
  kinds: {
    NodePool: {
      about:
        'A NodePool sets the kinds of node that Karpenter may start for pending pods. It also sets their total size, and when they may be replaced.',
      clusterScoped: true,
      statusOptional: true,
      card: ['spec.disruption.consolidationPolicy'],
      references: [nodeClass('spec.template.spec.nodeClassRef')],
      states: [
        { condition: 'Ready=False', state: 'degraded' },
        { condition: 'NodeRegistrationHealthy=False', state: 'degraded' },
        // Registration stays Unknown until the pool has started a node.
        { condition: 'Ready=True', state: 'converged' },
      ],
    },
    NodeClaim: {
      about: "A NodeClaim is Karpenter's request for one machine. Deleting it drains the Node and ends the machine.",
      clusterScoped: true,
      card: ['metadata.labels["node.kubernetes.io/instance-type"]', 'metadata.labels["karpenter.sh/capacity-type"]'],
      references: [
        nodeClass('spec.nodeClassRef'),
        { path: 'status.nodeName', to: [NODE], type: 'defines', ifPresent: true },
      ],
      // Drifted and Consolidatable only mark the node for replacement.
      states: [
        { condition: 'Launched=False', state: 'degraded' },
        // Since version 1 a failed launch is retried, and stays Unknown with the cloud's reason.
        { condition: 'Launched=Unknown/AwaitingReconciliation', state: 'progressing' },
        { condition: 'Launched=Unknown', state: 'degraded' },
        { condition: 'Ready=True', state: 'converged' },
      ],
    },
  },
};

export const KARPENTER_AWS: OperatorTable = {
  groups: ['karpenter.k8s.aws'],
  category: 'infrastructure',
  kinds: {
    EC2NodeClass: {
      about:
        'An EC2NodeClass gives the images, subnets and security groups of the nodes that Karpenter starts on AWS. NodePools that name it start nothing while it is not ready.',
      clusterScoped: true,
      statusOptional: true,
      card: ['spec.amiFamily'],
    },
  },
};
