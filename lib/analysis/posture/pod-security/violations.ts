import { podIn } from '@/lib/analysis/posture/workloads';
import { getOrCreate } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { isRecord, type Json } from '@/lib/k8s/json';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import { CHECKS, subjectOf } from './checks';
import type { Standard } from './levels';

/** `field` starts at the pod or template, so that the two can be compared. */
export type Violation = { standard: Standard; control: string; field: string; value?: Json; must: string };
type Judgement = { standards: string; violations: readonly Violation[] };

/** An entry goes with the version of the object that it is about. */
const judgements = new WeakMap<WeakKey, Judgement>();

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

/** What differs between replicas and concerns no control: where each runs, and the name of its token's volume. */
const PLACEMENT = { nodeName: undefined, hostname: undefined, affinity: undefined };
const TOKEN_VOLUME = 'kube-api-access-';
const TOKEN_NAMES = new RegExp(`"${TOKEN_VOLUME}\\w{5}"`, 'g');

/** Pods for which this is equal break the same controls. One owner is not enough, as webhooks add to some pods only. */
function likenessOf(pod: Field): string {
  const spec = pod.get('spec').value;
  const annotations = Object.entries(pod.get('metadata', 'annotations').stringMap);
  const profiles = annotations.filter(([name]) => /apparmor|seccomp/.test(name));
  return JSON.stringify([isRecord(spec) ? { ...spec, ...PLACEMENT } : spec, profiles]).replace(TOKEN_NAMES, '');
}

/** Judges pods and templates, parsing only those that were written since it last did. Replicas share one answer. */
export function judgeBy(topology: Topology, standards: readonly Standard[]): (each: Summary) => readonly Violation[] {
  const key = JSON.stringify(standards);
  const shared = new Map<string, Judgement>();
  let last: { likeness: string; judgement: Judgement } | undefined;
  return (summary) => {
    const stamp = topology.stamp(summary.id) ?? summary;
    const known = judgements.get(stamp);
    if (known?.standards === key) return known.violations;
    const pod = podIn(new Field(topology.body(summary.id)), summary);
    const likeness = likenessOf(pod);
    let judgement = last?.likeness === likeness ? last.judgement : undefined;
    if (judgement === undefined) {
      const violations = pod.get('spec').exists ? violationsOf(pod.value, standards) : [];
      const text = JSON.stringify(violations);
      judgement = getOrCreate(shared, text, () => ({ standards: key, violations }));
      last = text.includes(TOKEN_VOLUME) ? undefined : { likeness, judgement };
    }
    judgements.set(stamp, judgement);
    return judgement.violations;
  };
}
