import type { Field } from '@/lib/k8s/field';
import { CSI_DRIVER, SECRET, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import { dotted } from '@/lib/kinds/card-text';
import type { KindDefinition, NamedTarget, Relationship } from '@/lib/kinds/definition';
import { clusterName, named } from '@/lib/kinds/targets';
import { ATTRIBUTES_CLASS } from './keys';

/** Built-in provisioners, and many external ones, have no CSIDriver object. */
export function usesDriver(path: string): Relationship {
  return clusterName('uses', CSI_DRIVER, path, { optional: true, ifPresent: true });
}

export const PARAMETER_SECRETS: Relationship = {
  type: 'uses',
  to: [SECRET],
  declaredBy: '`parameters` named `…-secret-name` and `…-secret-namespace`',
  declared: (object) => object.get('parameters').keys.flatMap((key) => parameterSecret(object.get('parameters'), key)),
};

/** A name with `${…}` in it differs from claim to claim. A class that nothing uses needs no Secret yet. */
function parameterSecret(parameters: Field, key: string): NamedTarget[] {
  if (!key.endsWith('-secret-name')) return [];
  const [name, namespace] = [parameters.get(key), parameters.get(`${key}space`).string];
  if (namespace === undefined || `${name.string ?? ''}${namespace}`.includes('${')) return [];
  return named(name, SECRET, namespace, { optional: true });
}

function bindsLate(object: Field): boolean {
  return object.get('volumeBindingMode').string === 'WaitForFirstConsumer';
}

export const storageClass: KindDefinition = {
  key: STORAGE_CLASS,
  category: 'storage',
  namespaced: false,
  shortNames: ['sc'],
  isHub: () => true,
  relationships: [usesDriver('provisioner'), PARAMETER_SECRETS],
  describe: (object) => {
    const isDefault =
      object.get('metadata', 'annotations').stringMap['storageclass.kubernetes.io/is-default-class'] === 'true';
    return dotted(isDefault && 'Default', object.get('provisioner').string, bindsLate(object) && 'binds on first use');
  },
  facts: (object) => (bindsLate(object) ? { bindsLate: true } : {}),
};

export const attributesClass: KindDefinition = {
  key: ATTRIBUTES_CLASS,
  category: 'storage',
  namespaced: false,
  shortNames: ['vac'],
  isHub: () => true,
  relationships: [usesDriver('driverName')],
  describe: (object) => object.get('driverName').string,
};
