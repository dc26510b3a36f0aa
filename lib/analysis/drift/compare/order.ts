// Where the order of a list has a meaning, and where it has none.
import { Field } from '@/lib/k8s/field';
import { deepEqual, type Json } from '@/lib/k8s/json';
import type { Difference } from './difference';
import type { FieldCursor } from './field-cursor';

/** Unkeyed lists whose order has no effect. Each pattern is matched against `kindTrail`. */
const UNORDERED = new RegExp(
  [
    '\\.(tolerations|matchExpressions|nodeSelectorTerms|accessModes)$',
    '\\.matchExpressions\\[]\\.values$',
    '\\.capabilities\\.(add|drop)$',
    '^Endpoints\\.subsets',
    '^HorizontalPodAutoscaler\\.spec\\.(metrics|behavior\\..*\\.policies)$',
    '^NetworkPolicy\\.spec\\.(policyTypes|ingress|egress)($|\\[]\\.(from|to|ports)($|\\[]\\.ipBlock\\.except$))',
    '^(Cluster)?Role(Binding)?\\.(rules|subjects)',
  ].join('|'),
);

export function isUnordered(list: FieldCursor): boolean {
  // Calico's NetworkPolicy has the same kind name, but its rules are ordered.
  const isCalico = new Field(list.root.live).get('apiVersion').string?.includes('projectcalico.org/');
  return !isCalico && UNORDERED.test(list.kindTrail);
}

export function namesIn(list: Json | undefined): string[] {
  return new Field(list).items().map((item) => item.get('name').string ?? '');
}

/** Init containers run in their order, and `$(NAME)` expands only from an earlier variable. */
export function reordering(place: FieldCursor): Difference[] {
  if (place.step !== 'initContainers' && place.step !== 'env') return [];
  const [declared, live] = [namesIn(place.declared), namesIn(place.live)];
  const [wanted, found] = [inBoth(declared, live), inBoth(live, declared)];
  if (deepEqual(wanted, found)) return [];
  const expandsOtherwise = (item: Field): boolean => {
    const { name = '', value = '' } = item.stringMap;
    return [...value.replaceAll('$$', '').matchAll(/\$\(([^()]+)\)/g)].some(
      ([, other = '']) =>
        wanted.includes(name) &&
        wanted.includes(other) &&
        wanted.indexOf(other) < wanted.indexOf(name) !== found.indexOf(other) < found.indexOf(name),
    );
  };
  const matters = place.step === 'initContainers' || new Field(place.declared).items().some(expandsOtherwise);
  return matters ? [{ change: 'changed', place, isOrder: true }] : [];
}

function inBoth(names: readonly string[], others: readonly string[]): string[] {
  const shared = new Set(others);
  return [...new Set(names)].filter((name) => shared.has(name));
}
