import type { Scope } from '@/lib/k8s/scope';

/** A viewer who may see everything. Each object that is read for them leaves "KIND NAMESPACE" in `asked`. */
export function askedScope() {
  const asked = new Set<string>();
  const scope: Scope = {
    key: 'asked',
    allows(kind, namespace) {
      if (namespace !== null) asked.add(`${kind} ${namespace}`);
      return true;
    },
  };
  return { scope, asked };
}
