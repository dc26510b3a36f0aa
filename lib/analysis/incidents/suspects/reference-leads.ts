// Changes that break a reference, a selector or a port, from either end.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { isWithin, lastKey, overlaps, type Field } from '@/lib/k8s/field';
import { isOfKind, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { DAEMON_SET, DEPLOYMENT, POD, SERVICE, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { matches } from '@/lib/k8s/selector';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import type { Lack } from '@/lib/kinds/missing-references';
import { selectorOf } from '@/lib/kinds/targets';
import { ancestorsOf } from '@/lib/store/family';
import { at, candidates, DIRECT, EXACT, IN_CONTENT, LIKELY, POSSIBLE, type Lead } from './lead';

const WORKLOADS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, 'argoproj.io/Rollout'];

export function lackLeads(family: readonly ObjectId[], { target, key, objectExists }: Lack): Lead[] {
  const user = nameWithKind(family.at(-1) ?? target);
  const needed = objectExists ? key : parseId(target).name;
  const what = objectExists ? `key ${key ?? ''} of ${nameWithKind(target)}` : nameWithKind(target);
  return [
    {
      objects: [target],
      score: EXACT,
      why: `${user} needs ${objectExists ? 'that key' : 'it'}.`,
      deleted: !objectExists,
      field: ({ field, after }) =>
        objectExists && after === undefined && /^data\b/.test(field) && lastKey(field) === key,
    },
    {
      objects: family,
      score: EXACT,
      why: `It makes ${user} need ${what}, which does not exist.`,
      field: ({ field, before, after }) =>
        field.startsWith('spec') &&
        ((after === needed && /(name|Name|key)$/.test(field)) ||
          (objectExists && after === parseId(target).name) ||
          (field.endsWith('.optional') && before === true)),
    },
    { objects: objectExists ? [target] : [], score: POSSIBLE, why: `It was made without ${what}.`, created: true },
  ];
}

/** Leads from the finding's evidence, or else from its own field and the objects that it names. */
export function findingLeads(db: ClusterView, finding: Finding): Lead[] {
  const { object, field: own, related = [], evidence, rule } = finding;
  const why = 'The finding rests on it.';
  if (evidence) {
    return evidence.flatMap(({ object: read, fields }, index): Lead[] => {
      const field: Lead['field'] = fields ? (leaf) => fields.some((each) => overlaps(each, leaf.field)) : IN_CONTENT;
      // Both ends of a mismatch, such as a budget and the replicas, get the same score, so the later change wins.
      const score = index === 0 || rule !== 'broken-call' ? DIRECT : POSSIBLE;
      const isGone = db.topology.get(read) === undefined;
      return [
        { objects: familyOf(db, read), score, why, field, deleted: true, created: fields === undefined },
        { objects: isGone ? [read] : [], score: DIRECT, why, deleted: true },
      ];
    });
  }
  const summary = db.topology.get(object);
  // List items are addressed by key, so an edited port has a new path. Match the whole list instead.
  const list = own?.replace(/\[[^[]*$/, '');
  const isPort = rule === 'missing-port';
  return [
    {
      objects: familyOf(db, object),
      score: DIRECT,
      why: 'It set the field that the finding is about.',
      field: ({ field }) => own !== undefined && (overlaps(own, field) || (isPort && isWithin(field, list ?? own))),
    },
    {
      objects: rule === 'controller-down' ? [] : related.flatMap((id) => familyOf(db, id)),
      score: isPort ? DIRECT : LIKELY,
      why: `${nameWithKind(object)} refers to it${isPort ? ' by that port' : ''}.`,
      field: isPort ? at(/\.(ports|listeners)\b/) : at(/^spec\b/),
      deleted: true,
    },
    ...(rule === 'controller-down' ? [stopped(familyOf(db, object), 'It runs the controller.')] : []),
    ...(summary && rule === 'selects-nothing' ? backendLeads(db, summary) : []),
  ];
}

/** Why a Service has no pods at all. */
export function backendLeads(db: ClusterView, service: Summary): Lead[] {
  const target = isOfKind(service.id, SERVICE) ? selectorOf(service) : undefined;
  if (target === undefined) return [];
  const { selector } = target;
  const name = nameWithKind(service.id);
  const workloads = candidates(db, WORKLOADS, service.namespace);
  const labelsOf = (id: ObjectId): Summary['labels'] => db.topology.get(id)?.facts.templateLabels ?? {};
  const selected = workloads.filter((id) => matches(selector, labelsOf(id)));
  const wasSelected = (former: Field): boolean =>
    matches(
      selector,
      (former.get('spec', 'template').exists ? former.get('spec', 'template') : former).get('metadata', 'labels')
        .stringMap,
    );
  return [
    stopped(selected, `It runs the pods of ${name}.`),
    {
      objects: selected.length > 0 ? [] : [...workloads, ...candidates(db, [POD], service.namespace)],
      score: DIRECT,
      why: `${name} selected its pods.`,
      deleted: wasSelected,
      field: ({ field, before }, { object }) => {
        const own = isOfKind(object, POD) ? db.topology.get(object)?.labels : labelsOf(object);
        const isLabel = field.startsWith(isOfKind(object, POD) ? 'metadata.labels' : 'spec.template.metadata.labels');
        return isLabel && typeof before === 'string' && matches(selector, { ...own, [lastKey(field)]: before });
      },
    },
  ];
}

function stopped(objects: readonly ObjectId[], why: string): Lead {
  return {
    objects,
    score: EXACT,
    why,
    field: ({ field, after }) => field === 'spec.replicas' && after === 0,
    deleted: true,
  };
}

export function familyOf({ topology }: ClusterView, id: ObjectId): ObjectId[] {
  const summary = topology.get(id);
  return [id, ...(summary ? ancestorsOf(topology, summary).map((owner) => owner.id) : [])];
}
