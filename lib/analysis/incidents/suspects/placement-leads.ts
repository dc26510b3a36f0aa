// Changes that leave a pod without a Node or a volume.
import { lastKey, type Field } from '@/lib/k8s/field';
import { CLAIM, LIMIT_RANGE, NODE, STORAGE_CLASS, VOLUME } from '@/lib/k8s/kind-keys';
import { namedIds } from '@/lib/kinds/targets';
import { tolerates } from '@/lib/kinds/workloads/node-coverage';
import { inTemplate, isLongBefore, ofContainer, type Failing } from './failing';
import { at, bodyOf, candidates, DIRECT, isRaised, LIKELY, POSSIBLE, type Lead } from './lead';

const DEFAULT_CLASS = 'storageclass.kubernetes.io/is-default-class';

/** The scheduler's objections, with the fields of a pod that each is about. */
const OBJECTIONS: readonly [RegExp, RegExp, string][] = [
  [/node affinity|node selector/, /nodeSelector|affinity\.nodeAffinity/, 'No Node matches what it asks for.'],
  [/taint/, /tolerations/, 'The pods do not tolerate the taints of the Nodes.'],
  [/pod (anti-)?affinity/, /affinity\.pod/, 'No Node satisfies that affinity rule.'],
  [/topology spread/, /topologySpreadConstraints/, 'No Node satisfies that constraint.'],
  [/free ports/, /hostNetwork|.*\.hostPort/, 'No Node has that port free.'],
  [/[vV]olume/, /volumes/, 'No Node can give the pod that volume.'],
];

export function schedulingLeads(failing: Failing): Lead[] {
  const { db, summary, health, family } = failing;
  const said = (health.detail ?? '').replace(/preemption:.*/s, '');
  const short = [...said.matchAll(/Insufficient (\S+?)[.,]?(?= |$)/g)].map(([, resource]) => resource);
  const isShort = ({ field }: { field: string }): boolean => short.includes(lastKey(field));
  const isCrowded = short.length > 0 || /anti-affinity|topology spread|free ports|Too many pods/.test(said);
  return [
    ...OBJECTIONS.flatMap(([words, fields, why]) => (words.test(said) ? inTemplate(failing, fields, DIRECT, why) : [])),
    inTemplate(
      failing,
      ofContainer('resources'),
      DIRECT,
      'No Node has that much free.',
      (leaf) => isShort(leaf) && isRaised(leaf),
    ),
    {
      objects: bodyOf(db, summary.id).get('metadata', 'annotations', 'kubernetes.io/limit-ranger').exists
        ? candidates(db, [LIMIT_RANGE], summary.namespace)
        : [],
      score: short.length > 0 ? LIKELY : 0,
      why: 'The pods get their requests from it.',
      field: isShort,
      created: true,
    },
    { ...moreReplicas(failing, 'The Nodes have no room for that many pods.'), objects: isCrowded ? family : [] },
    ...nodeLeads(failing, said),
  ];
}

export function moreReplicas({ family, onset }: Failing, why: string): Lead {
  return {
    objects: family,
    score: LIKELY,
    why,
    field: (leaf) => /^spec\.(replicas|parallelism)$/.test(leaf.field) && isRaised(leaf),
    isCleared: (change) => isLongBefore(change, onset),
  };
}

/** Only a Node that the pod could otherwise use matters. */
function nodeLeads({ db, summary, onset }: Failing, said: string): Lead[] {
  const spec = bodyOf(db, summary.id).get('spec');
  const selector = Object.entries(spec.get('nodeSelector').stringMap);
  const affinity = JSON.stringify(spec.get('affinity', 'nodeAffinity').value ?? '');
  const fits = (labels: Readonly<Record<string, string>>): boolean =>
    selector.every(([key, value]) => labels[key] === value);
  const nodes = candidates(db, [NODE], null);
  const eligible = nodes.filter((id) => fits(db.topology.get(id)?.labels ?? {}));
  // If some Node is merely full, the pod's own requests are a better explanation than a change to one Node.
  const score = /Insufficient|anti-affinity|free ports/.test(said) ? LIKELY : DIRECT - 0.25;
  const bars = (id: string, field: string): boolean =>
    (db.topology.get(id)?.facts.taints ?? []).some(
      (taint) =>
        !taint.key.startsWith('node.kubernetes.io/') &&
        (field.includes(`key=${taint.key}`) || !field.includes('key=')) &&
        !spec.itemsAt('tolerations').some((each) => tolerates(each, taint)),
    );
  return [
    {
      objects: eligible,
      score,
      why: 'It keeps the pods off a Node that they could use.',
      field: ({ field, after }, { object }) =>
        (field === 'spec.unschedulable' && after === true) ||
        (field.startsWith('spec.taints') && after !== undefined && bars(object, field)),
    },
    {
      objects: /node affinity|node selector/.test(said) ? nodes : [],
      score,
      why: 'The pods ask for a Node with that label.',
      field: ({ field, before }) =>
        field.startsWith('metadata.labels') &&
        (selector.some(([key, value]) => key === lastKey(field) && value === before) ||
          (before !== undefined && affinity.includes(JSON.stringify(lastKey(field))))),
    },
    {
      objects: nodes,
      score: eligible.some((id) => db.topology.get(id)) ? POSSIBLE : LIKELY,
      why: 'The pods could have run on it.',
      deleted: (former) => fits(former.get('metadata', 'labels').stringMap),
      isCleared: (change) => isLongBefore(change, onset),
    },
  ];
}

export function claimLeads({ db, summary, onset }: Failing): Lead[] {
  const claims = summary.kindKey === CLAIM ? [summary.id] : namedIds(summary, CLAIM);
  const isDefault = (former: Field): boolean => former.get('metadata', 'annotations', DEFAULT_CLASS).string === 'true';
  const hasClass = namedIds(summary, STORAGE_CLASS).length > 0;
  return [
    {
      objects: claims,
      score: LIKELY,
      why: 'No volume is bound to it.',
      field: at(/^spec\b/),
      created: true,
      isCleared: (change) => isLongBefore(change, onset),
    },
    {
      objects: [...namedIds(summary, STORAGE_CLASS), ...namedIds(summary, VOLUME)],
      score: DIRECT,
      why: 'The claim gets its volume from it.',
      field: at(/^(provisioner|parameters|allowedTopologies|spec)\b/),
      deleted: true,
    },
    {
      objects: summary.kindKey === CLAIM && !hasClass ? candidates(db, [STORAGE_CLASS], null) : [],
      score: DIRECT,
      why: 'The claim names no class, and this was the default one.',
      field: ({ field, before }) => lastKey(field) === DEFAULT_CLASS && before === 'true',
      deleted: isDefault,
    },
  ];
}

export function volumeLeads(failing: Failing): Lead[] {
  return [
    inTemplate(
      failing,
      /volumes|volumeClaimTemplates|.*\.volumeMounts/,
      LIKELY + 0.5,
      'The pods wait for that volume.',
    ),
  ];
}
