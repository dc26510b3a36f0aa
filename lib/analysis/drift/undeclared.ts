import { isSkippedByFlux } from '@/lib/analysis/releases/exemptions';
import { gitOpsStatus } from '@/lib/analysis/releases/gitops';
import { unique } from '@/lib/k8s/collections';
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { latestFirst, Ownership } from '@/lib/k8s/managed-fields';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import { releaseNamedBy } from './declaration-of';
import { Declarations, DESIRED } from './declarations';
import type { FieldDifference } from './types';

const SYSTEM_OBJECT = new RegExp(
  [
    '^core/Endpoints/',
    '^discovery\\.k8s\\.io/EndpointSlice/',
    '^coordination\\.k8s\\.io/Lease/',
    '^metrics\\.k8s\\.io/',
    '^core/ServiceAccount/[^/]+/default$',
    '^core/Service/default/kubernetes$',
    '^core/ConfigMap/[^/]+/(kube-root-ca\\.crt|openshift-service-ca\\.crt|istio-ca-root-cert|istio-ca-crl)$',
    '/system:[^/]+$',
  ].join('|'),
);
const SYSTEM_MANAGER = /^(kube-controller-manager|kube-apiserver|kube-scheduler|kubelet|cert-manager.*)$/;

/** Uses only the summary, so that a workload's pods are never parsed. */
export function mayBeStray({ id, owners, labels, health }: Summary): boolean {
  return owners.length === 0 && labels.owner !== 'helm' && health.state !== 'terminating' && !SYSTEM_OBJECT.test(id);
}

/** Made by the cluster itself, as a StatefulSet's claims are, or by a release that may not be visible. */
export function isAccountedFor(live: KubeObject): boolean {
  const root = new Field(live);
  const { writers } = Ownership.of(live);
  return (
    releaseNamedBy(live) !== undefined ||
    root.get('type').string === 'kubernetes.io/service-account-token' ||
    isHook(root) ||
    (live.kind === 'HelmChart' && writers.some(({ manager }) => manager === 'helm-controller')) ||
    root.get('metadata', 'annotations', 'cert-manager.io/certificate-name').exists ||
    (writers.length > 0 && writers.every(({ manager }) => SYSTEM_MANAGER.test(manager)))
  );
}

/** Argo CD or Flux deploys the object for a release that `--desired` does not render. */
export function isOfOtherRepository(live: KubeObject, topology: Topology): boolean {
  const { desired } = topology.graph.index(Declarations);
  topology.read(DESIRED);
  if (!desired.isSharedWithOtherReleases(live.metadata.namespace ?? '')) return false;
  const status = gitOpsStatus(idOf(live), topology);
  return status !== undefined && (status.owner === undefined || !desired.renders(status.owner));
}

/** The object or its manifest has an annotation that tells Flux to skip it. */
export function isLeftAlone(live: KubeObject, topology: Topology): boolean {
  const { desired } = topology.graph.index(Declarations);
  topology.read(DESIRED);
  const objects = [live, ...desired.at(idOf(live)).map(({ object }) => object)];
  return (
    desired.isSharedWithOtherReleases(live.metadata.namespace ?? '') &&
    objects.some((object) => isSkippedByFlux(new Field(object)))
  );
}

/** The whole object as one difference, attributed to every manager that wrote more than its status. */
export function undeclared(live: KubeObject): FieldDifference {
  const writers = latestFirst(Ownership.of(live).writers.filter(({ subresource }) => subresource !== 'status'));
  const created = new Field(live).get('metadata', 'creationTimestamp').string;
  return {
    change: 'undeclared',
    managers: unique(writers.map(({ manager }) => manager)),
    ...(created && { noLaterThan: created }),
  };
}

/** Hooks and Jobs with a TTL are deleted after they run, so their absence is not drift. */
export function isTransient(declared: Field): boolean {
  return (
    isHook(declared) ||
    declared.get('spec', 'ttlSecondsAfterFinished').exists ||
    declared.get('metadata', 'generateName').exists
  );
}
