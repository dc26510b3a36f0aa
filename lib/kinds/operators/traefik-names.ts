import { objectId, type ObjectId } from '@/lib/k8s/identity';

export const TRAEFIK_GROUPS = ['traefik.io', 'traefik.containo.us'];

/** Bounds the hyphen-separated parts. No real namespace and name together have more. */
const MOST_WORDS = 16;

/**
 * The objects that `NAMESPACE-NAME@kubernetescrd` may mean. Either half may hold hyphens, so every split is a candidate.
 * A name of any other provider, such as `auth@file` or `api@internal`, is no object.
 */
export function traefikCandidates(qualified: string, kind: string): ObjectId[] {
  const words = /^([a-z\d.-]+)@kubernetescrd$/.exec(qualified)?.[1]?.split('-') ?? [];
  if (words.length > MOST_WORDS) return [];
  return words.slice(1).flatMap((_, index) => {
    const [namespace, name] = [words.slice(0, index + 1).join('-'), words.slice(index + 1).join('-')];
    return TRAEFIK_GROUPS.map((group) => objectId(`${group}/${kind}`, namespace, name));
  });
}
