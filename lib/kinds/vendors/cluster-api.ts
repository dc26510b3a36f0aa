import type { Field } from '@/lib/k8s/field';
import { kindKey, kindKeyOf } from '@/lib/k8s/identity';
import type { State } from '@/lib/k8s/vocabulary';
import { dotted } from '@/lib/kinds/card-text';
import {
  awaitingController,
  conditionIs,
  conditionOf,
  conditionHealth,
  countGap,
  staleStatus,
} from '@/lib/kinds/conditions';
import type { KindDefinition, NamedTarget, Relationship } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { localName, referenced } from '@/lib/kinds/targets';
import { describeReplicas } from '@/lib/kinds/workloads/replicas';
import { healthReconciled, phaseHealth, vendorKind } from './vendor-kind';

const GROUP = 'cluster.x-k8s.io';
const CLUSTER = `${GROUP}/Cluster`;

/** The phases that decide health alone. For "Provisioned" and "Running", conditions and counts decide. */
const PHASES: Record<string, State> = {
  Pending: 'progressing',
  Provisioning: 'progressing',
  ScalingUp: 'progressing',
  ScalingDown: 'progressing',
  Scaling: 'progressing',
  Failed: 'degraded',
};

function health(object: Field): Health {
  const result = healthReconciled(object);
  if (result.state === 'suspended' || staleStatus(object)) return result;
  const status = object.get('status');
  const ready = conditionIs(object, 'Ready', 'False');
  // In Cluster API, `severity` says whether Ready=False is a fault.
  if (ready?.field.get('severity').string === 'Error') return conditionHealth('degraded', ready);
  const phase = phaseHealth(status.get('phase'), PHASES, status.get('failureMessage').string ?? result.detail);
  if (phase === undefined || result.state === phase.state || status.get('failureReason').exists) return result;
  return { ...phase, gaps: result.gaps ?? phase.gaps, since: result.since };
}

/** A Machine is "Provisioned" when it has a server, and "Running" only once that has joined as a Node. */
function healthOfMachine(object: Field): Health {
  const result = health(object);
  const isJoining = result.state === 'converged' && object.get('status', 'phase').string === 'Provisioned';
  return isJoining ? { state: 'progressing', reason: 'Waiting for its Node' } : result;
}

function healthOfHealthCheck(object: Field): Health {
  const result = healthReconciled(object);
  if (result.state === 'suspended' || staleStatus(object)) return result;
  const allowed = conditionOf(object, 'RemediationAllowed');
  if (allowed?.status === 'False') return conditionHealth('degraded', allowed);
  const [expected, healthy] = [object.get('status', 'expectedMachines'), object.get('status', 'currentHealthy')];
  if (allowed === undefined && !expected.exists) return awaitingController(object);
  const gaps = countGap(expected.path, expected.number ?? 0, healthy);
  const reason = `${healthy.number ?? 0} of ${expected.number ?? 0} machines are healthy`;
  return gaps.length === 0 ? { state: 'converged' } : { state: 'degraded', reason, gaps };
}

const PROVIDER_FIELDS = [['infrastructureRef'], ['controlPlaneRef'], ['bootstrap', 'configRef']];

function providerAt(reference: Field, namespace: string | null): NamedTarget[] {
  const [kind, apiVersion] = [reference.get('kind').string, reference.get('apiVersion').string];
  if (kind === undefined) return [];
  return referenced(
    reference,
    apiVersion ? kindKeyOf(apiVersion, kind) : kindKey(reference.get('apiGroup').string, kind),
    namespace,
  );
}

const RELATIONSHIPS: readonly Relationship[] = [
  {
    type: 'uses',
    to: [],
    declaredBy: '`infrastructureRef`, `controlPlaneRef` and `bootstrap.configRef`, in the spec or its template',
    declared: (object, { namespace }) => {
      const spec = object.get('spec');
      // An old MachineSet keeps the name of a template that may be long gone.
      if (spec.get('replicas').number === 0) return [];
      const holders = [
        spec,
        spec.get('template', 'spec'),
        spec.get('machineTemplate'),
        spec.get('machineTemplate', 'spec'),
      ];
      return holders.flatMap((holder) => PROVIDER_FIELDS.flatMap((path) => providerAt(holder.get(...path), namespace)));
    },
  },
  localName('uses', CLUSTER, 'spec.clusterName'),
];

function clusterApiKind(key: string, more: Partial<KindDefinition>): KindDefinition {
  return vendorKind({ key, category: 'infrastructure', relationships: RELATIONSHIPS, health, ...more });
}

function describeGroup(object: Field): string | undefined {
  return dotted(
    describeReplicas(object),
    object.get('spec', 'version').string ?? object.get('spec', 'template', 'spec', 'version').string,
  );
}

export const CLUSTER_API_KINDS: readonly KindDefinition[] = [
  clusterApiKind(CLUSTER, {
    describe: (object) =>
      dotted(object.get('status', 'phase').string, object.get('spec', 'topology', 'version').string),
  }),
  clusterApiKind(`${GROUP}/Machine`, {
    health: healthOfMachine,
    describe: (object) => dotted(object.get('status', 'nodeRef', 'name').string, object.get('spec', 'version').string),
  }),
  ...['MachineDeployment', 'MachineSet', 'MachinePool'].map((kind) =>
    clusterApiKind(`${GROUP}/${kind}`, { describe: describeGroup }),
  ),
  clusterApiKind(`controlplane.${GROUP}/KubeadmControlPlane`, { shortNames: ['kcp'], describe: describeGroup }),
  clusterApiKind(`${GROUP}/MachineHealthCheck`, {
    shortNames: ['mhc'],
    health: healthOfHealthCheck,
    describe: (object) => {
      const expected = object.get('status', 'expectedMachines').number;
      return expected === undefined
        ? undefined
        : `${object.get('status', 'currentHealthy').number ?? 0}/${expected} healthy`;
    },
  }),
];
