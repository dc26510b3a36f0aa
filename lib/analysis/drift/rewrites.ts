import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { deepEqual } from '@/lib/k8s/json';
import type { Writer } from '@/lib/k8s/managed-fields';
import type { Difference } from './compare/difference';
import type { DeclarationSource } from './types';

export const REWRITE_NOTE = 'Its applier sent the declared value and is its only writer, so admission rewrote it.';

/**
 * Admission runs after ownership is recorded, so what it rewrites stays the applier's. That proves a rewrite only where
 * the applier also left a record of what it sent.
 */
export function wasRewritten({ change, place }: Difference, source: DeclarationSource, isBuiltIn: boolean): boolean {
  const { owners } = place.ownership;
  if (change !== 'changed' || owners.length === 0) return false;
  if (source.type === 'helm') {
    // Helm 3 patches a custom resource without looking at it, and so may leave what a failed upgrade wrote.
    const isConverging = ({ manager, operation }: Writer): boolean =>
      manager === 'helm' && (isBuiltIn || operation === 'Apply');
    return source.status === 'deployed' && owners.every(isConverging);
  }
  const authors = place.root.ownership.field('metadata', false).field('annotations', false).field(LAST_APPLIED, false);
  return (
    (source.type === 'last-applied' || deepEqual(place.applied, place.declared)) &&
    owners.every((writer) => writer.manager === 'kubectl-client-side-apply' && authors.owners.includes(writer))
  );
}
