import { helmRecord, object } from '@/lib/analysis/drift/testing/drifting';
import { DECODED_RELEASE, type HelmRevision } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';

export const APP = 'argoproj.io/Application/argocd/shop';
export const KUSTOMIZATION = 'kustomize.toolkit.fluxcd.io/Kustomization/flux-system/shop';
export const FLUX_RELEASE = 'helm.toolkit.fluxcd.io/HelmRelease/shop/shop';
export const RELEASE = 'helm.sh/Release/shop/shop';
export const SETTINGS = 'core/ConfigMap/shop/web';

export const tracked = (id = 'shop:/ConfigMap:shop/web') => ({ 'argocd.argoproj.io/tracking-id': id });
export const BY_HELM = { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': 'shop' };
export const BY_FLUX_HELM = { 'helm.toolkit.fluxcd.io/name': 'shop', 'helm.toolkit.fluxcd.io/namespace': 'shop' };
export const BY_KUSTOMIZATION = {
  'kustomize.toolkit.fluxcd.io/name': 'shop',
  'kustomize.toolkit.fluxcd.io/namespace': 'flux-system',
};

const made = (
  type: string,
  namespace: string,
  spec: JsonObject,
  status: JsonObject,
  metadata: JsonObject,
): KubeObject => ({
  ...object(type, '{}', { name: 'shop', namespace, uid: type, ...metadata }),
  spec,
  status,
});
const READY = [{ type: 'Ready', status: 'True' }];

/** Each is called shop, is healthy, and lists the ConfigMap and the Deployment shop/web. */
export function application(spec: JsonObject = {}, status: JsonObject = {}, metadata: JsonObject = {}) {
  const resources = [{ kind: 'ConfigMap' }, { group: 'apps', kind: 'Deployment' }].map((kind) => ({
    ...kind,
    namespace: 'shop',
    name: 'web',
    status: 'Synced',
  }));
  return made(
    'argoproj.io/v1alpha1/Application',
    'argocd',
    { destination: { server: 'https://kubernetes.default.svc' }, ...spec },
    { controllerNamespace: 'argocd', health: { status: 'Healthy' }, sync: { status: 'Synced' }, resources, ...status },
    metadata,
  );
}

export function kustomization(spec: JsonObject = {}, status: JsonObject = {}, metadata: JsonObject = {}) {
  const inventory = { entries: [{ id: 'shop_web__ConfigMap' }, { id: 'shop_web_apps_Deployment' }] };
  return made(
    'kustomize.toolkit.fluxcd.io/v1/Kustomization',
    'flux-system',
    spec,
    { conditions: READY, inventory, ...status },
    metadata,
  );
}

export function fluxRelease(spec: JsonObject = {}, status: JsonObject = {}, metadata: JsonObject = {}) {
  return made('helm.toolkit.fluxcd.io/v2/HelmRelease', 'shop', spec, { conditions: READY, ...status }, metadata);
}

export function record(revision: number, status: string, objects: KubeObject[], more: Partial<HelmRevision> = {}) {
  const secret = helmRecord(revision, status, objects);
  secret.metadata.labels = { owner: 'helm', name: 'shop', version: String(revision), status };
  secret.metadata.uid = `record-${revision}`;
  Object.assign(secret[DECODED_RELEASE] as JsonObject, more);
  return secret;
}

export function settings(metadata: JsonObject = {}, data: JsonObject = { mode: 'a' }): KubeObject {
  return { ...object('v1/ConfigMap', '{}', { uid: 'settings', ...metadata }), data };
}
