// What a preview cannot know. Each caveat is given only if the proposal touches it.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { memberEdges } from '@/lib/analysis/releases/membership';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { kindLabel, nameWithKind, parseId } from '@/lib/k8s/identity';
import {
  ADMISSION,
  CLAIM,
  CONFIG_MAP,
  HELM_RELEASE,
  LIMIT_RANGE,
  NODE,
  POD,
  RELEASE_KINDS,
  RESOURCE_QUOTA,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  WEBHOOK_CONFIGURATIONS,
} from '@/lib/k8s/kind-keys';
import { KNOWN_UP_TO } from '@/lib/k8s/removed-apis';
import { counted, listed } from '@/lib/k8s/text';
import type { Plan } from './plan';
import type { Proposal } from './proposal';
import { changesTemplate } from './restarts';

const NEEDED = [POD, SERVICE, CONFIG_MAP, SECRET, SERVICE_ACCOUNT, CLAIM, RESOURCE_QUOTA, LIMIT_RANGE];
const ADMITTERS = [...WEBHOOK_CONFIGURATIONS, `${ADMISSION}/ValidatingAdmissionPolicyBinding`];

export function unknowns(
  { topology }: ClusterView,
  { changes, upsert }: Plan,
  { drain = [], upgradeTo = 0 }: Proposal,
): string[] {
  const ids = changes.map(({ object }) => parseId(object));
  const startsPods = changes.some(
    (change) =>
      changesTemplate(change) ||
      (change.type === 'created' &&
        JSON.stringify(new Field(upsert.get(change.object)).get('spec').value ?? '').includes('"containers":')),
  );
  const namespaces = unique(ids.flatMap(({ namespace }) => namespace ?? []));
  const unseen = [
    ...NEEDED.filter((kind) => namespaces.some((namespace) => !topology.covers(kind, namespace))),
    ...changes
      .flatMap(({ object, type }) =>
        type === 'deleted' && RELEASE_KINDS.includes(parseId(object).kindKey) ? memberEdges(topology, object) : [],
      )
      .map(({ to }) => parseId(to))
      .flatMap(({ kindKey, namespace }) =>
        kindKey === HELM_RELEASE || topology.covers(kindKey, namespace) ? [] : kindKey,
      ),
    ...((startsPods || drain.length > 0) && !topology.covers(NODE, null) ? [NODE] : []),
    ...(drain.length > 0 ? [POD, 'policy/PodDisruptionBudget'].filter((kind) => !topology.covers(kind, null)) : []),
  ];
  const admitters =
    ADMITTERS.flatMap((kind) => topology.list(kind, null)).length +
    ids.filter(({ kindKey }) => ADMITTERS.includes(kindKey)).length;
  const operated = changes.filter(
    ({ object, type }) =>
      type !== 'deleted' &&
      (RELEASE_KINDS.includes(parseId(object).kindKey) || topology.dependents(object).length > 0) &&
      topology.graph.schemas.isDefinedByCrd(parseId(object).kindKey),
  );
  return [
    startsPods && 'It is not known whether the images can be pulled, the programs start and the probes pass.',
    upsert.size > 0 &&
      admitters > 0 &&
      `Admission webhooks and policies were not asked, and the cluster has ${counted(admitters, 'of them', 'of them')}.`,
    operated.length > 0 &&
      `It is not known what their controllers would make of ${listed(operated.map(({ object }) => nameWithKind(object)))}.`,
    unseen.length > 0 &&
      `These kinds cannot be fully seen, so what rests on them was not judged: ${listed(unique(unseen).map(kindLabel), Infinity)}.`,
    drain.length > 0 &&
      'A cluster autoscaler may add Nodes. Spread constraints, affinity to other workloads and preemption were not judged.',
    upgradeTo > 0 &&
      'A client that only reads leaves no trace in objects. The metric apiserver_requested_deprecated_apis shows those.',
    upgradeTo > KNOWN_UP_TO && `Removals that were announced after Kubernetes 1.${KNOWN_UP_TO} are not known.`,
  ].filter((sentence) => sentence !== false);
}
