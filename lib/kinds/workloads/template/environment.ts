import type { Field } from '@/lib/k8s/field';
import type { KindKey } from '@/lib/k8s/identity';
import { CONFIG_MAP, SECRET } from '@/lib/k8s/kind-keys';
import type { NamedTarget } from '@/lib/kinds/definition';
import { named } from '@/lib/kinds/targets';
import { containersOf } from './containers';

/** Every ConfigMap and Secret that a pod spec reads into variables, one key at a time or whole. */
export function environmentSources(spec: Field, namespace: string | null): NamedTarget[] {
  return containersOf(spec).flatMap(({ name, role, field }) => {
    const source = (reference: Field, kind: KindKey, what: string): NamedTarget[] => {
      if (!reference.exists) return [];
      const key = reference.get('key').string;
      // An ephemeral container cannot be removed and the pod runs without it, so its references are optional.
      const isOptional = reference.get('optional').isTrue || role === 'ephemeral';
      return named(reference.get('name'), kind, namespace, {
        note: name === '' ? what : `${what} in ${name}`,
        ...(key !== undefined && { key }),
        ...(isOptional && { optional: true }),
      });
    };
    const single = field
      .get('env')
      .items('name')
      .flatMap((variable) => {
        const from = variable.get('valueFrom');
        if (!from.exists) return [];
        const what = variable.get('name').string ?? 'a variable';
        return [
          ...source(from.get('configMapKeyRef'), CONFIG_MAP, what),
          ...source(from.get('secretKeyRef'), SECRET, what),
        ];
      });
    const whole = field
      .itemsAt('envFrom')
      .flatMap((from) => [
        ...source(from.get('configMapRef'), CONFIG_MAP, 'every key'),
        ...source(from.get('secretRef'), SECRET, 'every key'),
      ]);
    return [...single, ...whole];
  });
}
