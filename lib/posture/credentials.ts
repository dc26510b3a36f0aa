import { ancestorsOf } from '@/lib/graph/family';
import type { Topology } from '@/lib/graph/topology';
import type { Summary } from '@/lib/kinds/definition';
import { CONFIG_MAP, POD } from '@/lib/kinds/keys';
import { groupBy } from '@/lib/model/collections';
import { LAST_APPLIED } from '@/lib/model/declaration';
import { Field } from '@/lib/model/field';
import { nameWithKind } from '@/lib/model/identity';
import { holdsDigest, maskDigestsIn } from '@/lib/model/redaction';
import { listed } from '@/lib/model/text';
import type { Observation, PostureRule } from './rule';
import { namespacesIn } from './workloads';

const USUAL_HOLDERS = [POD, CONFIG_MAP];

export const plainTextCredential: PostureRule = {
  name: 'plain-text-credential',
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
  caveats(reading, focus) {
    const isSeen = (name: string): boolean => USUAL_HOLDERS.every((kind) => reading.topology.covers(kind, name));
    const unseen = namespacesIn(reading, focus).filter((name) => !isSeen(name));
    return unseen.length === 0
      ? []
      : [`Credentials may be missed in ${listed(unseen)}: not every pod and ConfigMap can be seen.`];
  },
};

/** A Helm record in a ConfigMap is masked whole, whatever it holds. */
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
