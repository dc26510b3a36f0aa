import { isNamespaceName, type KubeObject } from '@/lib/k8s/identity';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Steps } from '@/server/platform/text/line-finder';
import { unquoteValues } from './quoted-values';

/** Something in a manifest that an API server would refuse, though the object can still be shown. */
export type Slip = { steps: Steps; cause: string };

/** Finds the slips in a manifest. A quoted number or boolean is put right in place. */
export function mendSlips(object: KubeObject, catalog: KindCatalog): Slip[] {
  const unquoted = unquoteValues(object, catalog);
  const { resourceVersion, namespace } = object.metadata;
  // A server accepted what was dumped from it, so any quotes are a converter's.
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
