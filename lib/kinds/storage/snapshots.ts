import type { Field } from '@/lib/k8s/field';
import { CLAIM } from '@/lib/k8s/kind-keys';
import { labelSelector } from '@/lib/k8s/selector';
import { dotted } from '@/lib/kinds/card-text';
import { awaitingController, pendingHealth, specGap } from '@/lib/kinds/conditions';
import type { KindDefinition, Relationship } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { formatResource } from '@/lib/kinds/resources';
import { named } from '@/lib/kinds/targets';
import { PARAMETER_SECRETS, usesDriver } from './classes';

/** Single and group snapshots have the same three kinds, and name their fields after them. */
type Family = { group: string; kind: string; shortNames: [string[], string[], string[]]; source: Relationship };

const SINGLE: Family = {
  group: 'snapshot.storage.k8s.io',
  kind: 'VolumeSnapshot',
  shortNames: [['vs'], ['vsc', 'vscs'], ['vsclass', 'vsclasses']],
  source: {
    type: 'uses',
    to: [CLAIM],
    declaredBy: '`spec.source.persistentVolumeClaimName`',
    declared: (object, { namespace }) =>
      named(object.get('spec', 'source', 'persistentVolumeClaimName'), CLAIM, namespace, {
        note: 'snapshot of',
        ...onceTaken(object),
      }),
  },
};

const GROUP: Family = {
  group: 'groupsnapshot.storage.k8s.io',
  kind: 'VolumeGroupSnapshot',
  shortNames: [['vgs'], ['vgsc', 'vgscs'], ['vgsclass', 'vgsclasses']],
  source: {
    type: 'uses',
    to: [CLAIM],
    declaredBy: '`spec.source.selector`',
    declared: (object, { namespace }) => {
      const field = object.get('spec', 'source', 'selector');
      return field.exists
        ? [{ kind: CLAIM, namespace, selector: labelSelector(field), field: field.path, note: 'snapshot of' }]
        : [];
    },
  },
};

export const SNAPSHOT_KINDS: readonly KindDefinition[] = [SINGLE, GROUP].flatMap(kindsOf);

/** A snapshot is meant to outlive the claim and the class that it was taken with. */
function onceTaken(object: Field): { optional?: true } {
  return object.get('status', 'readyToUse').isTrue ? { optional: true } : {};
}

function kindsOf({ group, kind, shortNames, source }: Family): KindDefinition[] {
  const key = `${group}/${kind}`;
  const [contentKey, classKey] = [`${key}Content`, `${key}Class`];
  const stem = kind.replace('V', 'v');
  const usesClass: Relationship = {
    type: 'uses',
    to: [classKey],
    declaredBy: `\`spec.${stem}ClassName\``,
    declared: (object) => named(object.get('spec', `${stem}ClassName`), classKey, null, onceTaken(object)),
  };
  const bindsContent: Relationship = {
    type: 'binds',
    to: [contentKey],
    declaredBy: `\`spec.source.${stem}ContentName\` or \`status.bound${kind}ContentName\``,
    declared: (object) => {
      const given = object.get('spec', 'source', `${stem}ContentName`);
      return named(given.exists ? given : object.get('status', `bound${kind}ContentName`), contentKey, null);
    },
  };
  const taken = { category: 'storage', health, describe } as const;
  return [
    { ...taken, key, namespaced: true, shortNames: shortNames[0], relationships: [source, bindsContent, usesClass] },
    {
      ...taken,
      key: contentKey,
      namespaced: false,
      shortNames: shortNames[1],
      relationships: [usesClass, usesDriver('spec.driver')],
    },
    {
      key: classKey,
      category: 'storage',
      namespaced: false,
      shortNames: shortNames[2],
      isHub: () => true,
      relationships: [usesDriver('driver'), PARAMETER_SECRETS],
      describe: (object) => object.get('driver').string,
    },
  ];
}

function describe(object: Field): string | undefined {
  const size = object.get('status', 'restoreSize');
  const source = object.get('spec', 'source');
  const [origin] = source.keys.flatMap((key) => source.get(key).string ?? []);
  return dotted(`From ${origin ?? 'several volumes'}`, size.exists && formatResource('storage', size));
}

function health(object: Field): Health {
  const status = object.get('status');
  if (status.get('readyToUse').isTrue) return { state: 'converged' };
  if (status.keys.length === 0) return awaitingController(object);
  const gaps = [specGap(true, 'status.readyToUse', false)];
  const error = status.get('error');
  const detail = error.get('message').string;
  // The controllers also report their own write conflicts here, and retry them at once.
  if (error.exists && !detail?.includes('the object has been modified')) {
    return { state: 'degraded', reason: 'Snapshot failed', detail, gaps, since: error.get('time').time };
  }
  return pendingHealth(object, 'Not ready to use yet', gaps);
}
