import type { Field } from '@/lib/k8s/field';
import { dotted } from '@/lib/kinds/card-text';
import { conditionOf } from '@/lib/kinds/conditions';
import type { KindDefinition, Relationship } from '@/lib/kinds/definition';
import { genericHealth } from '@/lib/kinds/generic-health/generic';
import type { Health } from '@/lib/kinds/health';
import { named } from '@/lib/kinds/targets';
import { healthReconciled, vendorKind } from './vendor-kind';

const COMPOSITION = 'apiextensions.crossplane.io/Composition';
const FUNCTION = 'pkg.crossplane.io/Function';

/** Converged requires all of these conditions. One that is absent counts as not yet met. */
function needing(types: readonly string[], object: Field): Health {
  const health = healthReconciled(object);
  const absent = types.find((type) => conditionOf(object, type) === undefined);
  return health.state === 'converged' && absent
    ? { state: 'progressing', reason: `Not yet ${absent.toLowerCase()}`, since: health.since }
    : health;
}

function crossplaneKind(key: string, more: Partial<KindDefinition>): KindDefinition {
  return vendorKind({ key, category: 'infrastructure', namespaced: false, ...more });
}

function packageKinds(kind: string): KindDefinition[] {
  const describe = (object: Field): string | undefined =>
    object.get('spec', 'package').string ?? object.get('spec', 'image').string;
  return [
    crossplaneKind(`pkg.crossplane.io/${kind}`, {
      health: (object) => needing(['Installed', 'Healthy'], object),
      describe,
    }),
    crossplaneKind(`pkg.crossplane.io/${kind}Revision`, {
      role: 'bookkeeping',
      health: (object) =>
        object.get('spec', 'desiredState').string === 'Inactive' ? { state: 'static' } : healthReconciled(object),
      describe,
    }),
  ];
}

export const CROSSPLANE_KINDS: readonly KindDefinition[] = [
  ...['Provider', 'Configuration', 'Function'].flatMap(packageKinds),
  crossplaneKind('apiextensions.crossplane.io/CompositeResourceDefinition', {
    shortNames: ['xrd', 'xrds'],
    describe: (object) => object.get('spec', 'names', 'kind').string,
  }),
  crossplaneKind(COMPOSITION, {
    health: undefined,
    relationships: [
      {
        type: 'uses',
        to: [FUNCTION],
        declaredBy: '`spec.pipeline[].functionRef`',
        declared: (object) =>
          object
            .get('spec', 'pipeline')
            .items('step')
            .flatMap((step) => named(step.get('functionRef', 'name'), FUNCTION, null)),
      },
    ],
    describe: (object) => object.get('spec', 'compositeTypeRef', 'kind').string,
  }),
];

/**
 * The ProviderConfig's API group is the resource's group or a parent of it: `aws.upbound.io` for `s3.aws.upbound.io`.
 */
const providerConfig: Relationship = {
  type: 'uses',
  to: [],
  declaredBy: '`spec.providerConfigRef` (inferred)',
  declared: (object, { group, namespace }) => {
    const reference = object.get('spec', 'providerConfigRef');
    const kind = reference.get('kind').string ?? 'ProviderConfig';
    const home = kind.startsWith('Cluster') ? null : namespace;
    return [group, group.slice(group.indexOf('.') + 1)].flatMap((each) =>
      named(reference.get('name'), `${each}/${kind}`, home, { inferred: true, ifPresent: true }),
    );
  },
};

/** The thousands of kinds that providers add. A managed resource is one with `spec.forProvider`. */
export function crossplaneProviderKind(base: KindDefinition): KindDefinition {
  const isManaged = (object: Field): boolean => object.get('spec', 'forProvider').exists;
  return {
    ...base,
    relationships: [...(base.relationships ?? []), providerConfig],
    health: (object) => {
      if (isManaged(object)) return needing(['Ready'], object);
      return /ProviderConfig(Usage)?$/.test(base.key) ? { state: 'static' } : genericHealth(object);
    },
    describe: (object) =>
      dotted(
        object.get('metadata', 'annotations', 'crossplane.io/external-name').string,
        object.get('spec', 'forProvider', 'region').string,
      ),
  };
}
