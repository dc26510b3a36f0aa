import { isNamespaceName, type KubeObject } from '@/lib/k8s/identity';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Steps } from '@/server/platform/text/line-finder';
import { unquoteValues } from './quoted-values';

/** A mistake in a manifest that an API server would reject, but that does not stop Driftmap from showing the object. */
export type Slip = { steps: Steps; cause: string };

/** Finds such mistakes, and unquotes numbers and booleans in place. */
export function mendSlips(object: KubeObject, catalog: KindCatalog): Slip[] {
  const unquoted = unquoteValues(object, catalog);
  const { resourceVersion, namespace } = object.metadata;
  // A dumped object was accepted by an API server, so any quotes were added by a converter.
  const isDumped = resourceVersion !== undefined || unquoted.some(({ steps }) => steps[0] === 'status');
  const slips = (isDumped ? [] : unquoted).map(({ steps, meant }) => ({
    steps,
    cause: `${steps.at(-1)} must be a ${typeof meant}; remove its quotes`,
  }));
  if (namespace && !isNamespaceName(namespace)) {
    const cause = 'metadata.namespace is not a valid name, which has only a to z, digits and hyphens';
    slips.unshift({ steps: ['metadata', 'namespace'], cause });
  }
  return slips;
}
