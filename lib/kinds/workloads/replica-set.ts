import type { Field } from '@/lib/k8s/field';
import { REPLICA_SET, REPLICATION_CONTROLLER } from '@/lib/k8s/kind-keys';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import type { Health } from '@/lib/kinds/health';
import { healthByPods } from './by-pods';
import { replicaFailure } from './creation-failure';
import { healthOfCounts, replicaCounts, replicaFacts, REPLICATED, unobserved } from './replicas';
import { SPEC_TEMPLATE } from './template/template';

export const replicaSet: KindDefinition = {
  ...REPLICATED,
  key: REPLICA_SET,
  shortNames: ['rs'],
  relationships: SPEC_TEMPLATE.relationships,
  health: (object) => unobserved(object) ?? health(object),
  healthInContext: healthByPods,
  facts,
};

export const replicationController: KindDefinition = { ...replicaSet, key: REPLICATION_CONTROLLER, shortNames: ['rc'] };

function health(object: Field): Health {
  const health = healthOfCounts(replicaCounts(object));
  const failure = health.gaps && replicaFailure(object);
  return failure ? { ...failure, gaps: [...(health.gaps ?? []), ...(failure.gaps ?? [])] } : health;
}

function facts(object: Field): Facts {
  const result = replicaFacts(object);
  const metadata = object.get('metadata');
  const revision = Number(metadata.get('annotations', 'deployment.kubernetes.io/revision').intOrString);
  if (Number.isInteger(revision)) result.revision = revision;
  const isEmpty = result.wantsNoPods && !object.get('status', 'replicas').number;
  if (isEmpty && metadata.itemsAt('ownerReferences').length > 0) result.dormant = true;
  return result;
}
