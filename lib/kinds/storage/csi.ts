import type { Field } from '@/lib/k8s/field';
import { CSI_DRIVER, NODE, STORAGE_CLASS, VOLUME } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { formatResource } from '@/lib/kinds/resources';
import { named } from '@/lib/kinds/targets';
import { VOLUME_GRACE_MS } from './claim';
import { usesDriver } from './classes';

export const csiDriver: KindDefinition = {
  key: CSI_DRIVER,
  category: 'storage',
  namespaced: false,
  isHub: () => true,
  describe: (object) => `${object.get('spec', 'volumeLifecycleModes').strings.join(' and ') || 'Persistent'} volumes`,
};

export const csiNode: KindDefinition = {
  key: 'storage.k8s.io/CSINode',
  category: 'storage',
  namespaced: false,
  role: 'bookkeeping',
  relationships: [
    {
      type: 'runs-on',
      to: [NODE],
      declaredBy: '`metadata.name`',
      declared: (object) => named(object.get('metadata', 'name'), NODE, null, { optional: true }),
    },
    {
      type: 'uses',
      to: [CSI_DRIVER],
      declaredBy: '`spec.drivers`',
      declared: (object) =>
        object
          .get('spec', 'drivers')
          .items('name')
          .flatMap((driver) => named(driver.get('name'), CSI_DRIVER, null, { optional: true })),
    },
  ],
  describe: (object) => counted(object.get('spec', 'drivers').items().length, 'driver'),
};

export const storageCapacity: KindDefinition = {
  key: 'storage.k8s.io/CSIStorageCapacity',
  category: 'storage',
  namespaced: true,
  role: 'bookkeeping',
  relationships: [
    {
      type: 'uses',
      to: [STORAGE_CLASS],
      declaredBy: '`storageClassName`',
      declared: (object) => named(object.get('storageClassName'), STORAGE_CLASS, null, { optional: true }),
    },
  ],
  describe: (object) => `${formatResource('storage', object.get('capacity'))} free`,
};

export const volumeAttachment: KindDefinition = {
  key: 'storage.k8s.io/VolumeAttachment',
  category: 'storage',
  namespaced: false,
  role: 'bookkeeping',
  relationships: [
    {
      type: 'binds',
      to: [VOLUME],
      declaredBy: '`spec.source.persistentVolumeName`',
      declared: (object) => named(object.get('spec', 'source', 'persistentVolumeName'), VOLUME, null),
    },
    {
      type: 'runs-on',
      to: [NODE],
      declaredBy: '`spec.nodeName`',
      declared: (object) => named(object.get('spec', 'nodeName'), NODE, null, { optional: true }),
    },
    usesDriver('spec', 'attacher'),
  ],
  health: healthOfAttachment,
  // A first try often fails while the volume is still leaving another node.
  healthInContext: ({ health }, ctx) =>
    health.detail !== undefined && ctx.reached((health.since ?? 0) + VOLUME_GRACE_MS)
      ? { ...health, state: 'degraded', reason: 'Cannot attach', fault: { code: 'mount' } }
      : undefined,
  describe: (object) => `On ${object.get('spec', 'nodeName').string ?? 'no node'}`,
};

function healthOfAttachment(object: Field): Health {
  if (object.get('status', 'attached').isTrue) return { state: 'converged' };
  return {
    state: 'progressing',
    reason: 'Attaching',
    detail: object.get('status', 'attachError', 'message').string,
    gaps: [{ specField: 'spec', wanted: true, statusField: 'status.attached', observed: false }],
    since: object.get('metadata', 'creationTimestamp').time,
  };
}
