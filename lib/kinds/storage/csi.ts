import type { Field } from '@/lib/k8s/field';
import { CSI_DRIVER, NODE, STORAGE_CLASS, VOLUME } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import { pendingHealth, specGap } from '@/lib/kinds/conditions';
import type { KindDefinition } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { formatResource } from '@/lib/kinds/resources';
import { clusterName, named } from '@/lib/kinds/targets';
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
    clusterName('runs-on', NODE, 'metadata.name', { optional: true }),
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
  describe: (object) => counted(object.itemsAt('spec', 'drivers').length, 'driver'),
};

export const storageCapacity: KindDefinition = {
  key: 'storage.k8s.io/CSIStorageCapacity',
  category: 'storage',
  namespaced: true,
  role: 'bookkeeping',
  relationships: [clusterName('uses', STORAGE_CLASS, 'storageClassName', { optional: true })],
  describe: (object) => `${formatResource('storage', object.get('capacity'))} free`,
};

export const volumeAttachment: KindDefinition = {
  key: 'storage.k8s.io/VolumeAttachment',
  category: 'storage',
  namespaced: false,
  role: 'bookkeeping',
  relationships: [
    clusterName('binds', VOLUME, 'spec.source.persistentVolumeName'),
    clusterName('runs-on', NODE, 'spec.nodeName', { optional: true }),
    usesDriver('spec.attacher'),
  ],
  health: healthOfAttachment,
  // The first attach often fails while the volume is still detaching from another node.
  healthInContext: ({ health }, ctx) =>
    health.detail !== undefined && ctx.reached((health.since ?? 0) + VOLUME_GRACE_MS)
      ? { ...health, state: 'degraded', reason: 'Cannot attach', fault: { code: 'mount' } }
      : undefined,
  describe: (object) => `On ${object.get('spec', 'nodeName').string ?? 'no node'}`,
};

function healthOfAttachment(object: Field): Health {
  if (object.get('status', 'attached').isTrue) return { state: 'converged' };
  const health = pendingHealth(object, 'Attaching', [specGap(true, 'status.attached', false)]);
  return { ...health, detail: object.get('status', 'attachError', 'message').string };
}
