import { SECRET } from '@/lib/k8s/kind-keys';
import { phases, type OperatorTable } from '@/lib/kinds/operators/table';

export const OLM: OperatorTable = {
  groups: ['operators.coreos.com'],
  category: 'configuration',
  kinds: {
    Subscription: {
      about:
        'A Subscription has OLM install an operator from a catalog and follow one channel of updates. With manual approval, each update waits for a person.',
      card: ['spec.channel', 'status.installedCSV'],
      references: [
        { path: 'spec.source', namespace: 'spec.sourceNamespace', to: ['CatalogSource'] },
        { path: 'status.installedCSV', to: ['ClusterServiceVersion'], type: 'defines', optional: true },
        { path: 'status.installPlanRef', to: ['InstallPlan'], ifPresent: true },
      ],
      states: [
        { condition: 'ResolutionFailed=True', state: 'degraded' },
        { condition: 'InstallPlanFailed=True', state: 'degraded' },
        { condition: 'BundleUnpackFailed=True', state: 'degraded' },
        { condition: 'CatalogSourcesUnhealthy=True', state: 'degraded' },
        { condition: 'InstallPlanPending=True/RequiresApproval', state: 'suspended', reason: 'Waiting for approval' },
        // A plan that has been carried out may be deleted, so this comes before InstallPlanMissing.
        ...phases('status.state', { converged: ['AtLatestKnown'], degraded: ['UpgradeFailed'] }),
        { condition: 'InstallPlanMissing=True', state: 'degraded' },
        ...phases('status.state', { progressing: ['UpgradeAvailable', 'UpgradePending'] }),
      ],
    },
    ClusterServiceVersion: {
      about:
        'A ClusterServiceVersion is one version of an operator, as OLM installs it. OLM copies it into each namespace that the operator serves.',
      // Its conditions are a history, in which old failures stay.
      states: [
        // OLM copies a ClusterServiceVersion into other namespaces, where one failure would be reported again and
        // again.
        { path: 'status.reason', is: ['Copied'], state: 'static' },
        ...phases('status.phase', {
          converged: ['Succeeded'],
          degraded: ['Failed'],
          unknown: ['Unknown'],
          progressing: /./,
        }),
      ],
    },
    InstallPlan: {
      about:
        'An InstallPlan lists what OLM will create to install or update operators. It does nothing until it is approved.',
      card: ['spec.clusterServiceVersionNames[]'],
      states: phases('status.phase', {
        converged: ['Complete'],
        degraded: ['Failed'],
        suspended: ['RequiresApproval'],
        progressing: ['Planning', 'Installing'],
      }),
    },
    CatalogSource: {
      about:
        'A CatalogSource is an index of operators that OLM can install. One that cannot be reached holds up the Subscriptions that can see it.',
      card: ['spec.displayName'],
      references: [{ path: 'spec.secrets[]', to: [SECRET], optional: true }],
      states: phases('status.connectionState.lastObservedState', {
        converged: ['READY', 'IDLE'],
        degraded: ['TRANSIENT_FAILURE'],
        progressing: ['CONNECTING'],
      }),
    },
    OperatorGroup: {
      about:
        'An OperatorGroup sets which namespaces the operators in its own namespace serve. OLM installs nothing in a namespace that has none, or several.',
      card: ['spec.targetNamespaces[]'],
      statusOptional: true,
      states: [
        { condition: 'MultipleOperatorGroup=True', state: 'degraded' },
        // True means that the account was not found.
        { condition: 'OperatorGroupServiceAccount=True', state: 'degraded' },
      ],
    },
  },
};
