import type { Field } from '@/lib/k8s/field';
import { objectId, type KindKey } from '@/lib/k8s/identity';
import { NAMESPACE, POD, SERVICE } from '@/lib/k8s/kind-keys';
import { equalitySelector, labelPairs } from '@/lib/k8s/selector';
import { listed } from '@/lib/k8s/text';
import type { Category } from '@/lib/k8s/vocabulary';
import type { KindDefinition, Relationship, Target } from '@/lib/kinds/definition';
import { objectReference } from './gateway-references';
import { isRootNamespace } from './istio-root-namespace';
import { GATEWAY, SERVICE_ENTRY } from './keys';

function targetRefsOf(spec: Field): Field[] {
  return [spec.get('targetRef'), ...spec.itemsAt('targetRefs')];
}

function workloadLabelsOf(spec: Field): Field | undefined {
  return [spec.get('selector', 'matchLabels'), spec.get('workloadSelector', 'labels')].find(
    ({ keys }) => keys.length > 0,
  );
}

function describe(object: Field): string {
  const spec = object.get('spec');
  const names = targetRefsOf(spec).flatMap((reference) => reference.get('name').string ?? []);
  const labels = labelPairs(workloadLabelsOf(spec)?.stringMap ?? {});
  return `For ${listed(names) || labels.join(', ') || 'the whole namespace'}`;
}

/** Istio's policies all choose their proxies alike: by reference, else by labels, else the whole namespace. */
const governedProxies: Relationship = {
  type: 'governs',
  to: [POD, NAMESPACE, GATEWAY, SERVICE, SERVICE_ENTRY],
  declaredBy: '`spec.targetRefs`, else its workload selector, else its Namespace',
  declared: (object, { namespace }): Target[] => {
    const spec = object.get('spec');
    const references = targetRefsOf(spec).flatMap((reference) => {
      const kind = reference.get('kind').string;
      // A GatewayClass is the one target that has no namespace.
      return objectReference(reference, SERVICE, kind === 'GatewayClass' ? null : namespace, { optional: true });
    });
    if (references.length > 0) return references;
    const labels = workloadLabelsOf(spec);
    if (labels) return [{ kind: POD, namespace, selector: equalitySelector(labels.stringMap), field: labels.path }];
    return namespace === null
      ? []
      : [{ id: objectId(NAMESPACE, null, namespace), field: 'metadata.namespace', optional: true }];
  },
};

/** Only these apply a workload selector across the mesh. The other kinds are mesh-wide only without one. */
const SELECTS_ACROSS_MESH = ['AuthorizationPolicy', 'RequestAuthentication', 'EnvoyFilter', 'WasmPlugin'];

const governedMesh: Relationship = {
  type: 'governs',
  to: [POD, NAMESPACE],
  declaredBy: "being in Istio's root namespace, which extends it to all others",
  computed: ({ kind, namespace: home, references }, ctx) => {
    const [own] = references;
    if (home === null || own === undefined || !isRootNamespace(home, ctx)) return [];
    const { field } = own;
    const others =
      'selector' in own
        ? ctx
            .list(POD, null, own.selector)
            .filter(({ namespace }) => namespace !== home && SELECTS_ACROSS_MESH.includes(kind))
        : ctx.list(NAMESPACE, null).filter(({ name }) => name !== home && field === 'metadata.namespace');
    return others.map(({ id }) => ({ id, field, note: 'mesh-wide' }));
  },
};

export function istioPolicy(key: KindKey, category: Category, more?: Partial<KindDefinition>): KindDefinition {
  return {
    key,
    category,
    namespaced: true,
    role: 'policy',
    relationships: [governedProxies, governedMesh],
    describe,
    ...more,
  };
}

export const ISTIO_PROXY_KINDS = [
  istioPolicy('networking.istio.io/Sidecar', 'networking'),
  istioPolicy('networking.istio.io/EnvoyFilter', 'networking'),
  istioPolicy('networking.istio.io/ProxyConfig', 'networking'),
  istioPolicy('extensions.istio.io/WasmPlugin', 'networking'),
];
