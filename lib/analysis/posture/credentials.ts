import type { Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { nameWithKind } from '@/lib/k8s/identity';
import { CONFIG_MAP, POD } from '@/lib/k8s/kind-keys';
import { holdsDigest, maskDigestsIn } from '@/lib/k8s/redaction';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { ancestorsOf } from '@/lib/store/family';
import type { Topology } from '@/lib/store/topology';
import { namespacesIn } from './workloads';

const USUAL_HOLDERS = [POD, CONFIG_MAP];

export const plainTextCredential: Rule = {
  id: 'plain-text-credential',
  severity: 'info',
  level: 'posture',
  title: 'Credentials in plain text',
  summary: 'An object that is not a Secret holds a password, token or key, which all who can read the object can see.',
  help: 'Move it to a Secret, refer to that, and then change the credential. If it is none, exempt its name in driftmap.yaml.',
  find({ topology }) {
    const holders = topology.runsIn(null).flatMap((run) => run.filter(hasCredentials));
    // Pods and ReplicaSets repeat their workload's template.
    const topOf = (holder: Summary): Summary =>
      holder.facts.templateLabels || holder.facts.containers
        ? (ancestorsOf(topology, holder).findLast(hasCredentials) ?? holder)
        : holder;
    return [...groupBy(holders, topOf)].flatMap(([top, copies]) => observe(topology, top, copies));
  },
  caveats(db, focus) {
    const isSeen = (name: string): boolean => USUAL_HOLDERS.every((kind) => db.topology.covers(kind, name));
    const unseen = namespacesIn(db, focus).filter((name) => !isSeen(name));
    return unseen.length === 0
      ? []
      : [`Credentials may be missed in ${listed(unseen)}: not every pod and ConfigMap can be seen.`];
  },
};

/** A Helm record in a ConfigMap is always masked whole, so its mask does not indicate a credential. */
function hasCredentials({ facts, kindKey, labels }: Summary): boolean {
  return (
    facts.hasCredentials === true &&
    !(kindKey === CONFIG_MAP && (labels.owner ?? labels.OWNER)?.match(/^(helm|TILLER)$/))
  );
}

function observe(topology: Topology, holder: Summary, copies: readonly Summary[]): Observation[] {
  const fields = maskedFields(new Field(topology.storedBody(holder.id)));
  const own = fields.filter((field) => !field.includes(LAST_APPLIED));
  const related = copies.filter((copy) => copy !== holder).map(({ id }) => id);
  return (own.length > 0 ? own : fields).map((field) => ({
    object: holder.id,
    field,
    message: `${nameWithKind(holder.id)} holds a credential in plain text, in ${field}`,
    related: related.length > 0 ? related : undefined,
  }));
}

function maskedFields(field: Field): string[] {
  if (typeof field.value === 'string') return holdsDigest(field.value) ? [maskDigestsIn(field.path)] : [];
  const children = [...field.items('name'), ...field.keys.map((key) => field.get(key))];
  return children.flatMap(maskedFields);
}
