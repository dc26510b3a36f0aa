import { getOrCreate } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { isRecord, type Json } from '@/lib/k8s/json';
import { CHECKS, subjectOf } from './checks';
import type { Standard } from './levels';

/** `field` is relative to the pod or template, so that their violations can be compared. */
export type Violation = { standard: Standard; control: string; field: string; value?: Json; must: string };

/** Each field once, under the first of the standards that it breaks. */
function violationsOf(pod: Json | undefined, standards: readonly Standard[]): Violation[] {
  const byField = new Map<string, Violation>();
  for (const standard of standards) {
    const subject = subjectOf(new Field(pod), standard.minor);
    for (const check of CHECKS[standard.level]) {
      for (const { field, must } of check.breaches(subject)) {
        const { path, value } = field;
        getOrCreate(byField, path, () => ({ standard, control: check.control, field: path, value, must }));
      }
    }
  }
  return [...byField.values()];
}

/** Fields that differ between replicas but affect no control: placement, and the name of the token volume. */
const PLACEMENT = { nodeName: undefined, hostname: undefined, affinity: undefined };
const TOKEN_VOLUME = 'kube-api-access-';
const TOKEN_NAMES = new RegExp(`"${TOKEN_VOLUME}\\w{5}"`, 'g');

/**
 * A key that is equal for pods which break the same controls. The owner is not enough, as webhooks may mutate only some
 * pods.
 */
function likenessOf(pod: Field): string {
  const spec = pod.get('spec').value;
  const annotations = Object.entries(pod.get('metadata', 'annotations').stringMap);
  const profiles = annotations.filter(([name]) => /apparmor|seccomp/.test(name));
  return JSON.stringify([isRecord(spec) ? { ...spec, ...PLACEMENT } : spec, profiles]).replace(TOKEN_NAMES, '');
}

/** Checks pods and templates. Replicas share one answer. */
export function checkerFor(standards: readonly Standard[]): (pod: Field) => readonly Violation[] {
  const shared = new Map<string, Violation[]>();
  let last: { likeness: string; violations: Violation[] } | undefined;
  return (pod) => {
    const likeness = likenessOf(pod);
    if (last?.likeness === likeness) return last.violations;
    const found = pod.get('spec').exists ? violationsOf(pod.value, standards) : [];
    const text = JSON.stringify(found);
    const violations = getOrCreate(shared, text, () => found);
    last = text.includes(TOKEN_VOLUME) ? undefined : { likeness, violations };
    return violations;
  };
}
