// Which changes would explain an incident. Each fault has its own mechanisms.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { Incident } from '@/lib/analysis/incidents/incident';
import { lacksIn } from '@/lib/analysis/incidents/root-cause/lacks';
import { isSymptom } from '@/lib/analysis/incidents/root-cause/tracer';
import { unique } from '@/lib/k8s/collections';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { ADMISSION, API_SERVICE, NODE, SERVICE } from '@/lib/k8s/kind-keys';
import type { Fault } from '@/lib/kinds/health';
import { namedIds } from '@/lib/kinds/targets';
import { runsPods } from '@/lib/store/family';
import { podSecurityLeads, quotaLeads, refusalLeads } from './admission-leads';
import { imageLeads, memoryLeads, probeLeads, programLeads } from './container-leads';
import { failingOf, hasRunOn, inTemplate, isLongBefore, isRestart, ofContainer, type Failing } from './failing';
import { at, DIRECT, EXACT, IN_CONTENT, LIKELY, POSSIBLE, type Lead } from './lead';
import { claimLeads, schedulingLeads, volumeLeads } from './placement-leads';
import { backendLeads, familyOf, findingLeads, lackLeads } from './reference-leads';

/** An incident may have thousands of alike findings, so only this many are examined. */
const MOST_FINDINGS = 20;

/** A symptom that began this soon after an object's creation counts as present from the start. */
const START_MS = 2 * 60_000;

const refusal = (failing: Failing, chain: readonly ObjectId[]): Lead[] =>
  refusalLeads(
    failing,
    chain.filter((id) => parseId(id).group === ADMISSION),
  );
const none = (): Lead[] => [];
const stillNeeded = (objects: ObjectId[]): Lead => ({
  objects,
  score: EXACT,
  why: 'It is still needed.',
  deleted: true,
});

const BY_FAULT: Record<Fault['code'], (failing: Failing, chain: readonly ObjectId[]) => Lead[]> = {
  'missing-config': (failing) => [
    stillNeeded(namedInFault(failing)),
    inTemplate(
      failing,
      /volumes|serviceAccountName|.*\.env(From)?\b.*Ref/,
      LIKELY,
      'The pods cannot start with what it names.',
    ),
  ],
  'bad-image': imageLeads,
  'cannot-start': programLeads,
  'crash-loop': programLeads,
  oom: memoryLeads,
  probe: probeLeads,
  exited: programLeads,
  evicted: (failing) => [
    inTemplate(failing, /.*(ephemeral-storage|sizeLimit)/, LIKELY, 'The pods are evicted past that limit.'),
  ],
  unschedulable: schedulingLeads,
  'unbound-claim': volumeLeads,
  mount: volumeLeads,
  sandbox: (failing) => [
    inTemplate(failing, /runtimeClassName|hostNetwork|securityContext/, LIKELY, "It shapes the pod's sandbox."),
  ],
  quota: quotaLeads,
  'pod-security': podSecurityLeads,
  'dead-webhook': refusal,
  admission: refusal,
  'lost-node': none,
  'node-pressure': none,
  'no-metrics': metricsLeads,
  'missing-class': claimLeads,
  provisioning: claimLeads,
};

/** The faults that a pod template has no part in. */
const FROM_OUTSIDE = new Set<Fault['code'] | undefined>(['lost-node', 'node-pressure', 'dead-webhook', 'evicted']);

export function leadsOf(db: ClusterView, { chain, findings }: Incident, onset: number | undefined): Lead[] {
  const { topology } = db;
  const culprit = chain.at(-1) ?? '';
  const stated = findings.filter((finding) => !isSymptom(finding)).slice(0, MOST_FINDINGS);
  const present = chain.flatMap((id) => topology.get(id) ?? []);
  const lacking = unique([...present, ...stated.flatMap(({ object }) => topology.get(object) ?? [])]);
  // Skip an object that only repeats the fault of the next one in the chain.
  const faulty = present.filter(({ id, kindKey }, index) => {
    const { fault } = db.health(id);
    const isRepeated = fault?.code === db.health(present[index + 1]?.id ?? '').fault?.code;
    return fault !== undefined && kindKey !== SERVICE && !isRepeated && !callsOn(db, id, chain);
  });
  const failing = faulty.map((summary) => failingOf(db, summary, onset));
  const last = present.at(-1);
  return [
    ...lacking.flatMap((summary) =>
      lacksIn(db, summary)
        .filter(({ target }) => target === culprit || stated.some(({ related }) => related?.includes(target)))
        .flatMap((lack) => lackLeads(familyOf(db, summary.id), lack)),
    ),
    stillNeeded(topology.get(culprit) ? [] : [culprit]),
    ...stated.filter(({ rule }) => rule !== 'missing-reference').flatMap((finding) => findingLeads(db, finding)),
    ...(last?.id === culprit ? backendLeads(db, last) : []),
    ...failing.flatMap((each) => (each.health.fault ? BY_FAULT[each.health.fault.code](each, chain) : [])),
    ...(failing.length > 0 || last === undefined ? failing : [failingOf(db, last, onset)]).flatMap((each) =>
      generalLeads(each, stated.length > 0),
    ),
  ];
}

/**
 * The absent objects that the failure's message names. The `missing-reference` rule waits some seconds after a
 * deletion.
 */
function namedInFault({ db, summary, health }: Failing): ObjectId[] {
  return summary.references
    .flatMap((each) => ('id' in each ? each.id : []))
    .filter((id) => db.topology.get(id) === undefined && health.detail?.includes(`"${parseId(id).name}"`));
}

/** Whether the object calls the next one in the chain, in which case its fault is not its own. */
function callsOn({ topology }: ClusterView, id: ObjectId, chain: readonly ObjectId[]): boolean {
  const next = chain[chain.indexOf(id) + 1];
  return (
    topology.get(id)?.references.some((each) => each.type === 'calls' && 'id' in each && each.id === next) ?? false
  );
}

/** Leads that apply to any object: its creation, or the last change to its spec. */
function generalLeads(failing: Failing, isExplained: boolean): Lead[] {
  const { db, summary, health, family, top, onset } = failing;
  const { code } = health.fault ?? {};
  if (health.state === 'terminating')
    return [{ objects: family, score: EXACT, why: 'Its deletion is what cannot finish.', deleted: true }];
  if (FROM_OUTSIDE.has(code) || summary.kindKey === NODE) return [];
  const name = nameWithKind(top.id);
  const created: Lead = {
    objects: [top.id],
    score: POSSIBLE,
    why: `${name} has not worked since it was made.`,
    created: true,
    isCleared: (change) => {
      const isFromStart = change.heldIn === undefined || (onset ?? Infinity) - change.at <= START_MS;
      return !isFromStart || hasRunOn(failing, change);
    },
  };
  if (isExplained && code === undefined) return [created];
  const hasTemplate = top.facts.templateLabels !== undefined || top === summary;
  const isRollout = runsPods(db.topology, top.id) && hasTemplate;
  const changed: Lead = {
    objects: family,
    score: isRollout && code !== undefined ? POSSIBLE : LIKELY,
    why: isRollout
      ? `The pods of ${name} have failed since this rollout.`
      : `${name} has failed since its spec changed.`,
    field: ({ field }) => (isRollout ? /^spec\.(template|jobTemplate)\b/ : /^spec\b/).test(field) && !isRestart(field),
    isCleared: (change) => (isRollout ? hasRunOn(failing, change) : isLongBefore(change, onset)),
  };
  return [created, changed];
}

function metricsLeads({ db, summary, onset }: Failing): Lead[] {
  const targets = summary.references.flatMap((each) => (each.type === 'scales' && 'id' in each ? each.id : []));
  const lacksRequest = db.health(summary.id).detail?.includes('missing request') ?? false;
  const request = ofContainer('resources');
  return [
    {
      objects: lacksRequest ? targets : [],
      score: DIRECT,
      why: 'The autoscaler measures use against that request.',
      field: ({ field, before, after }) =>
        (request.test(field) && after === undefined) ||
        (/ontainers\[[^\]]*]\.name$/.test(field) && before === undefined),
    },
    {
      objects: [summary.id],
      score: LIKELY,
      why: 'It says which metrics to read.',
      field: at(/^spec\.(metrics|scaleTargetRef|targetCPU)/),
      isCleared: (change) => isLongBefore(change, onset),
    },
    {
      objects: lacksRequest ? [] : namedIds(summary, API_SERVICE),
      score: DIRECT,
      why: 'The autoscaler reads its metrics there.',
      field: IN_CONTENT,
      deleted: true,
    },
  ];
}
