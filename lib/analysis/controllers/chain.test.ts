import { expect, it } from 'vitest';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf } from '@/lib/testing/cluster';
import { chainOfControl } from './chain';
import { deployment, made, ownedBy, wrote } from './testing/objects';

const KCM = 'kube-controller-manager';

/** The chain of a pod under a Deployment with that metadata. */
function chainUnder(metadata: JsonObject, others: KubeObject[] = [], complete = true) {
  const web = deployment('web', 1, 1, metadata);
  const replicaSet = made('apps/v1', 'ReplicaSet', 'web-1', { ownerReferences: [ownedBy(web)] });
  const managedFields = [
    wrote(KCM, 'spec.containers'),
    wrote('kubelet', 'status.phase'),
    wrote('mesh', 'metadata.finalizers'),
  ];
  const pod = made('v1', 'Pod', 'a', { ownerReferences: [ownedBy(replicaSet)], managedFields });
  const objects = [...(metadata.absent ? [] : [web]), replicaSet, pod, ...others];
  return chainOfControl(clusterOf(objects, { complete }).read(), 'core/Pod/ops/a');
}

it('runs from a repository and revision, through Argo CD and the owners, to the object', () => {
  const source = { repoURL: 'https://bot:secret@git.example.com/shop.git', path: 'prod', targetRevision: 'main' };
  const application = made(
    'argoproj.io/v1alpha1',
    'Application',
    'shop',
    {},
    {
      spec: { source, syncPolicy: { automated: { selfHeal: true } } },
      status: { sync: { revision: '0123456789abcdef0123456789abcdef01234567' } },
    },
  );
  const annotations = { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:ops/web' };
  expect(
    chainUnder({ annotations, managedFields: [wrote('argocd-controller', 'spec.template')] }, [application]),
  ).toMatchObject({
    sourceTitle: 'git.example.com/shop at 0123456',
    via: { kind: 'Application', name: 'shop' },
    links: [{ kind: 'Deployment' }, { kind: 'ReplicaSet' }, { kind: 'Pod' }],
    writers: {
      spec: [{ name: 'replicaset-controller', manager: KCM, inferred: true }],
      status: [{ name: 'kubelet', inferred: undefined }],
      finalizers: [{ name: 'mesh' }],
    },
    advice:
      'This Pod follows Deployment web. Change that Deployment in https://git.example.com/shop.git (prod on main): Argo CD undoes an edit in the cluster.',
  });
});

const HELM = { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': 'ops' };
const FLUX = { 'helm.toolkit.fluxcd.io/name': 'shop', 'helm.toolkit.fluxcd.io/namespace': 'ops' };

it.each<[string, JsonObject, string]>([
  ['helm', { annotations: HELM, managedFields: [wrote('helm', 'spec.template')] }, 'values of Helm release shop'],
  ['gitops', { annotations: HELM, labels: FLUX }, 'values of Flux HelmRelease shop'],
  ['tool', { managedFields: [wrote('kubectl', 'spec.a', { operation: 'Apply' })] }, 'until the next apply'],
  ['tool', { managedFields: [wrote('kubectl-create', 'spec.a')] }, 'Change that Deployment directly'],
  ['program', { managedFields: [wrote('deployer', 'spec.a'), wrote('kubectl-edit', 'spec.b')] }, 'called deployer'],
  ['program', { annotations: HELM, managedFields: [wrote('copier', 'spec.a')] }, 'called copier'],
  ['nobody', { managedFields: [wrote(KCM, 'status.replicas')] }, 'nothing declares it'],
  ['nobody', { absent: true }, 'Its owner, Deployment web, is gone'],
  ['unseen', {}, 'it has no managedFields'],
])('finds the source %s, and says where to change it (%#)', (type, metadata, advice) => {
  expect(chainUnder(metadata)).toMatchObject({ source: { type }, advice: expect.stringContaining(advice) });
});

it('takes a manifest that was never applied for its own source', () => {
  const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'kube-system' } };
  expect(chainOfControl(clusterOf([manifest]).read(), 'core/ConfigMap/kube-system/a')).toMatchObject({
    source: { type: 'manifest' },
    advice: 'Change it in the manifest that it was read from.',
  });
});

it('does not call an owner gone that cannot be seen', () => {
  expect(chainUnder({ absent: true }, [], false)?.advice).toBe(
    'Change Deployment web, which controls it and cannot be seen from here.',
  );
});

it('names the autoscaler that would undo a change of replicas', () => {
  const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } };
  expect(chainUnder({}, [made('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {}, { spec })])?.advice).toMatch(
    /HorizontalPodAutoscaler web sets the number of replicas\.$/,
  );
});

it('ends on owners that own each other', () => {
  const [a, b] = [made('v1', 'ConfigMap', 'a'), made('v1', 'ConfigMap', 'b')];
  const circle = [
    made('v1', 'ConfigMap', 'a', { ownerReferences: [ownedBy(b)] }),
    made('v1', 'ConfigMap', 'b', { ownerReferences: [ownedBy(a)] }),
  ];
  expect(chainOfControl(clusterOf(circle).read(), 'core/ConfigMap/ops/a')?.links).toHaveLength(2);
});
