import type { Field } from '@/lib/k8s/field';
import { CLAIM, CSI_DRIVER, SECRET, STORAGE_CLASS, VOLUME } from '@/lib/k8s/kind-keys';
import { dotted } from '@/lib/kinds/card-text';
import { specGap } from '@/lib/kinds/conditions';
import type { KindDefinition, NamedTarget } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { clusterName, named } from '@/lib/kinds/targets';
import { accessModes } from './claim';
import { ATTRIBUTES_CLASS } from './keys';

export const volume: KindDefinition = {
  key: VOLUME,
  category: 'storage',
  namespaced: false,
  shortNames: ['pv'],
  relationships: [
    {
      type: 'uses',
      to: [STORAGE_CLASS, ATTRIBUTES_CLASS],
      declaredBy: '`spec.storageClassName` and `spec.volumeAttributesClassName`',
      declared: (object) => [
        ...named(object.get('spec', 'storageClassName'), STORAGE_CLASS, null, { optional: true }),
        ...named(object.get('spec', 'volumeAttributesClassName'), ATTRIBUTES_CLASS, null, { optional: true }),
      ],
    },
    clusterName('uses', CSI_DRIVER, 'spec.csi.driver', { optional: true }),
    {
      type: 'uses',
      to: [SECRET],
      declaredBy: "the driver's Secret references, such as `spec.csi.nodeStageSecretRef`",
      declared: driverSecrets,
    },
    { type: 'binds', to: [CLAIM], declaredBy: '`spec.claimRef`, until it is bound', declared: reservation },
  ],
  health,
  describe: (object) => {
    const spec = object.get('spec');
    const policy = spec.get('persistentVolumeReclaimPolicy').string;
    return dotted(spec.get('capacity', 'storage').intOrString?.toString(), accessModes(object), policy);
  },
};

/** The claim that an Available volume is reserved for. After binding, the edge comes from the claim instead. */
function reservation(object: Field): NamedTarget[] {
  const claim = object.get('spec', 'claimRef');
  const namespace = claim.get('namespace').string;
  if (namespace === undefined || object.get('status', 'phase').string !== 'Available') return [];
  return named(claim.get('name'), CLAIM, namespace, { optional: true, note: 'reserved for it' });
}

/** The Secrets for volume expansion are read only during an expansion. */
function driverSecrets(object: Field): NamedTarget[] {
  const spec = object.get('spec');
  return spec.keys
    .map((type) => spec.get(type))
    .flatMap((source) =>
      source.keys
        .filter((key) => /[sS]ecretRef$/.test(key))
        .flatMap((key) => {
          const namespace = source.get(key, 'namespace').string ?? spec.get('claimRef', 'namespace').string;
          if (namespace === undefined) return [];
          return named(source.get(key, 'name'), SECRET, namespace, key.includes('Expand') ? { optional: true } : {});
        }),
    );
}

function health(object: Field): Health {
  const status = object.get('status');
  const phase = status.get('phase').string ?? 'Pending';
  const since = status.get('lastPhaseTransitionTime').time;
  if (phase === 'Bound' || phase === 'Available') return { state: 'converged', since };
  const evidence = { detail: status.get('message').string, since };
  const policy = object.get('spec', 'persistentVolumeReclaimPolicy').string ?? 'Retain';
  if (phase === 'Released' && policy === 'Retain') {
    return { ...evidence, state: 'suspended', reason: 'Retained after its claim was deleted' };
  }
  const gaps = [specGap('Available', 'status.phase', phase)];
  if (phase === 'Failed') return { ...evidence, state: 'degraded', reason: 'Could not be reclaimed', gaps };
  return { ...evidence, state: 'progressing', reason: phase === 'Released' ? 'Being reclaimed' : phase, gaps };
}
