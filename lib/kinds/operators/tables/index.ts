import { kindKey, type KindKey } from '@/lib/k8s/identity';
import type { KindRow, OperatorTable } from '@/lib/kinds/operators/table';
import { ARGO_WORKFLOWS } from './argo-workflows';
import { CALICO } from './calico';
import { CILIUM } from './cilium';
import { CLOUDNATIVE_PG } from './cloudnative-pg';
import { EXTERNAL_SECRETS } from './external-secrets';
import { FLAGGER } from './flagger';
import { KARPENTER, KARPENTER_AWS } from './karpenter';
import { KEDA } from './keda';
import { KNATIVE_AUTOSCALING, KNATIVE_EVENTING, KNATIVE_NETWORKING, KNATIVE_SERVING } from './knative';
import { KUBEVIRT, KUBEVIRT_IMPORTER } from './kubevirt';
import { KYVERNO } from './kyverno';
import { OLM } from './olm';
import { OPENKRUISE, OPENKRUISE_ROLLOUTS } from './openkruise';
import { OPENSHIFT_ROUTES } from './openshift';
import { RABBITMQ } from './rabbitmq';
import { SEALED_SECRETS } from './sealed-secrets';
import { STRIMZI } from './strimzi';
import { TRAEFIK } from './traefik';
import { VELERO } from './velero';

const TABLES: readonly OperatorTable[] = [
  ARGO_WORKFLOWS,
  CALICO,
  CILIUM,
  CLOUDNATIVE_PG,
  EXTERNAL_SECRETS,
  FLAGGER,
  KARPENTER,
  KARPENTER_AWS,
  KEDA,
  KNATIVE_SERVING,
  KNATIVE_AUTOSCALING,
  KNATIVE_NETWORKING,
  KNATIVE_EVENTING,
  KUBEVIRT,
  KUBEVIRT_IMPORTER,
  KYVERNO,
  OLM,
  OPENKRUISE,
  OPENKRUISE_ROLLOUTS,
  OPENSHIFT_ROUTES,
  RABBITMQ,
  SEALED_SECRETS,
  STRIMZI,
  TRAEFIK,
  VELERO,
];

/** Each kind of each table, once for every group that serves it. */
export const OPERATOR_ROWS: readonly { key: KindKey; group: string; table: OperatorTable; row: KindRow }[] =
  TABLES.flatMap((table) =>
    table.groups.flatMap((group) =>
      Object.entries(table.kinds).map(([kind, row]) => ({ key: kindKey(group, kind), group, table, row })),
    ),
  );
