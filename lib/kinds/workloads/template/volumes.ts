import type { Field } from '@/lib/k8s/field';
import { objectId, type Identity, type KindKey } from '@/lib/k8s/identity';
import { CLAIM, CONFIG_MAP, CSI_DRIVER, SECRET, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { NamedTarget } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';
import { containersOf } from './containers';

export const SECRET_PROVIDER_CLASS = 'secrets-store.csi.x-k8s.io/SecretProviderClass';

/** A pod spec's volumes, less those that a StatefulSet replaces with a claim template of the same name. */
export function volumesOf(spec: Field, holder: Field): Field[] {
  const replaced = holder
    .itemsAt('spec', 'volumeClaimTemplates')
    .map((template) => template.get('metadata', 'name').string);
  return spec
    .get('volumes')
    .items('name')
    .filter((volume) => replaced.length === 0 || !replaced.includes(volume.get('name').string));
}

export const UNMOUNTED = 'not mounted by any container';

/** "/etc/web in app". */
function mountNote(volume: Field, spec: Field): string {
  const volumeName = volume.get('name').string;
  const places = containersOf(spec).flatMap(({ name, field }) =>
    [...field.itemsAt('volumeMounts'), ...field.itemsAt('volumeDevices')]
      .filter((mount) => mount.get('name').string === volumeName)
      .map((mount) => `${mount.get('mountPath').string ?? mount.get('devicePath').string ?? '?'} in ${name}`),
  );
  return places.length > 0 ? listed(places) : UNMOUNTED;
}

/** The ConfigMaps and Secrets of one volume: a target for each key that it lists, else one for the whole object. */
export function mountedFiles(volume: Field, spec: Field, { namespace }: Identity): NamedTarget[] {
  const files = (source: Field, nameKey: string, kind: KindKey): NamedTarget[] => {
    if (!source.exists) return [];
    const note = mountNote(volume, spec);
    // The kubelet skips a volume that no container mounts.
    const extra = { note, ...((source.get('optional').isTrue || note === UNMOUNTED) && { optional: true as const }) };
    const items = source.get('items').items('path');
    return named(source.get(nameKey), kind, namespace, extra).flatMap((target) =>
      items.length === 0
        ? [target]
        : items.map((item) => ({ ...target, field: item.get('key').path, key: item.get('key').string })),
    );
  };
  const projected = volume
    .itemsAt('projected', 'sources')
    .flatMap((source) => [
      ...files(source.get('configMap'), 'name', CONFIG_MAP),
      ...files(source.get('secret'), 'name', SECRET),
    ]);
  return [
    ...files(volume.get('configMap'), 'name', CONFIG_MAP),
    ...files(volume.get('secret'), 'secretName', SECRET),
    ...projected,
  ];
}

export function mountedClaim(volume: Field, spec: Field, { namespace }: Identity): NamedTarget[] {
  const name = volume.get('persistentVolumeClaim', 'claimName');
  return name.exists ? named(name, CLAIM, namespace, { note: mountNote(volume, spec) }) : [];
}

/** The claim that a controller makes for a pod's ephemeral volume, some time after the pod. */
export function ephemeralClaim(volume: Field, spec: Field, pod: Identity): NamedTarget[] {
  const source = volume.get('ephemeral');
  if (!source.exists) return [];
  const id = objectId(CLAIM, pod.namespace, `${pod.name}-${volume.get('name').string ?? ''}`);
  return [{ id, field: source.path, note: mountNote(volume, spec), optional: true }];
}

/**
 * A StorageClass name may only match claims to static volumes, so a missing class is reported on the claim, not here.
 */
export function claimTemplateClass(template: Field): NamedTarget[] {
  return named(template.get('spec', 'storageClassName'), STORAGE_CLASS, null, { optional: true });
}

/** What a volume's driver needs. Drivers work without a CSIDriver object. */
export function driverNeeds(volume: Field, _spec: Field, { namespace }: Identity): NamedTarget[] {
  return volume.keys.flatMap((type) => {
    const source = volume.get(type);
    if (type === 'azureFile') return named(source.get('secretName'), SECRET, namespace);
    if (type !== 'csi') return named(source.get('secretRef', 'name'), SECRET, namespace);
    return [
      ...named(source.get('driver'), CSI_DRIVER, null, { optional: true }),
      ...named(source.get('nodePublishSecretRef', 'name'), SECRET, namespace),
      ...named(source.get('volumeAttributes', 'secretProviderClass'), SECRET_PROVIDER_CLASS, namespace),
    ];
  });
}
