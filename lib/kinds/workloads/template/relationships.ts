import type { EdgeType } from '@/lib/k8s/edge-types';
import type { Field } from '@/lib/k8s/field';
import { objectId, type Identity, type KindKey } from '@/lib/k8s/identity';
import {
  CLAIM,
  CONFIG_MAP,
  CSI_DRIVER,
  DEVICE_CLAIM,
  DEVICE_CLAIM_TEMPLATE,
  NODE,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  STORAGE_CLASS,
} from '@/lib/k8s/kind-keys';
import type { NamedTarget, Relationship } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';
import { settingsReader, type SettingsTargets } from './settings-targets';
import {
  claimTemplateClass,
  driverNeeds,
  mountedClaim,
  mountedFiles,
  SECRET_PROVIDER_CLASS,
  volumesOf,
} from './volumes';

type Reader = (spec: Field, self: Identity, holder: Field) => NamedTarget[];
type Row = [type: EdgeType, to: KindKey[], declaredBy: string, read: Reader | keyof SettingsTargets];

export function eachVolume(read: (volume: Field, spec: Field, self: Identity) => NamedTarget[]): Reader {
  return (spec, self, holder) => volumesOf(spec, holder).flatMap((volume) => read(volume, spec, self));
}

/** Every namespace gets a `default` account from a controller, so its absence from a source is no fault. */
const serviceAccount: Reader = (spec, { namespace }, holder) => {
  const current = spec.get('serviceAccountName');
  const name = [current, spec.get('serviceAccount')].find((field) => field.string !== undefined);
  if (name) return named(name, SERVICE_ACCOUNT, namespace, name.string === 'default' ? { optional: true } : {});
  const isStaticPod = holder.get('metadata', 'annotations', 'kubernetes.io/config.mirror').exists;
  if (isStaticPod || !spec.exists) return [];
  return [
    { id: objectId(SERVICE_ACCOUNT, namespace, 'default'), field: current.path, optional: true, ifPresent: true },
  ];
};

/** The kubelet pulls without a Secret that is absent, which works for public images. */
const pullSecrets: Reader = (spec, { namespace }) =>
  spec
    .get('imagePullSecrets')
    .items('name')
    .flatMap((item) => named(item.get('name'), SECRET, namespace, { note: 'image pull', optional: true }));

/** The class is needed only at admission, which writes `priority`. The `system-` ones are built in. */
const priorityClass: Reader = (spec) => {
  const name = spec.get('priorityClassName');
  const isOptional = spec.get('priority').exists || name.string?.startsWith('system-');
  return named(name, PRIORITY_CLASS, null, isOptional ? { optional: true } : {});
};

const deviceClaims: Reader = (spec, { namespace }) =>
  spec
    .get('resourceClaims')
    .items('name')
    // Before Kubernetes 1.31 the names were under `source`.
    .map((item) => (item.get('source').exists ? item.get('source') : item))
    .flatMap((source) => [
      ...named(source.get('resourceClaimName'), DEVICE_CLAIM, namespace),
      ...named(source.get('resourceClaimTemplateName'), DEVICE_CLAIM_TEMPLATE, namespace),
    ]);

const ROWS: Row[] = [
  ['reads-env', [CONFIG_MAP, SECRET], "a container's `env[].valueFrom` and `envFrom`", 'environment'],
  ['mounts', [CONFIG_MAP, SECRET], '`volumes[].configMap`, `secret` and `projected`', eachVolume(mountedFiles)],
  ['mounts', [CLAIM], '`volumes[].persistentVolumeClaim`', eachVolume(mountedClaim)],
  [
    'uses',
    [STORAGE_CLASS],
    '`volumes[].ephemeral`',
    eachVolume((volume) => claimTemplateClass(volume.get('ephemeral', 'volumeClaimTemplate'))),
  ],
  [
    'uses',
    [CSI_DRIVER, SECRET, SECRET_PROVIDER_CLASS],
    "`volumes[].csi`, and other drivers' `secretRef`",
    eachVolume(driverNeeds),
  ],
  ['uses', [SECRET], '`imagePullSecrets`', pullSecrets],
  ['runs-as', [SERVICE_ACCOUNT], '`serviceAccountName`', serviceAccount],
  // Pods outlive a deleted Node by about a minute, until they are garbage-collected.
  ['runs-on', [NODE], '`nodeName`', (spec) => named(spec.get('nodeName'), NODE, null, { optional: true })],
  ['uses', [PRIORITY_CLASS], '`priorityClassName`', priorityClass],
  ['uses', [RUNTIME_CLASS], '`runtimeClassName`', (spec) => named(spec.get('runtimeClassName'), RUNTIME_CLASS, null)],
  ['uses', [DEVICE_CLAIM, DEVICE_CLAIM_TEMPLATE], '`resourceClaims`', deviceClaims],
  [
    'uses',
    [CONFIG_MAP, SECRET, SERVICE],
    "flags such as `--configmap` in a container's `command` and `args` (inferred)",
    'arguments',
  ],
  ['calls', [SERVICE], "Service DNS names in a container's `env`, `command` and `args` (inferred)", 'calls'],
];

/** All that a pod spec refers to, for the spec at `path`, such as `['spec', 'template', 'spec']`. */
export function podSpecRelationships(path: readonly string[]): Relationship[] {
  const readSettings = settingsReader(path);
  return ROWS.map(([type, to, declaredBy, read]) => ({
    type,
    to,
    declaredBy: `${declaredBy} in the pod spec`,
    declared: (object, self) =>
      typeof read === 'string' ? readSettings(object, self.namespace)[read] : read(object.get(...path), self, object),
  }));
}
