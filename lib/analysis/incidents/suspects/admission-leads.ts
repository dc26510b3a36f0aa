// Changes after which the API server refuses a workload's pods.
import { SECOND_MS, type Change } from '@/lib/analysis/changes/change';
import { lastKey } from '@/lib/k8s/field';
import { objectId, type ObjectId } from '@/lib/k8s/identity';
import { ADMISSION, LIMIT_RANGE, NAMESPACE, POD } from '@/lib/k8s/kind-keys';
import { podsOf } from '@/lib/store/family';
import { inTemplate, ofContainer, type Failing } from './failing';
import { at, bodyOf, candidates, DIRECT, IN_CONTENT, isLowered, isRaised, LIKELY, POSSIBLE, type Lead } from './lead';
import { moreReplicas } from './placement-leads';
import { backendLeads } from './reference-leads';

const RESOURCES = ofContainer('resources');

export function quotaLeads(failing: Failing): Lead[] {
  const { db, summary, health } = failing;
  const { detail = '', fault } = health;
  const isUnstated = detail.includes('must specify');
  const named = /(?:limited:|must specify) (.*)/s.exec(detail)?.[1] ?? '';
  const quota = {
    objects: fault?.via === undefined ? [] : [fault.via],
    why: 'That quota refuses the pods.',
    field: (leaf) => leaf.field.startsWith('spec.scope') || (named.includes(lastKey(leaf.field)) && isLowered(leaf)),
    created: true,
  } satisfies Omit<Lead, 'score'>;
  return [
    // A quota change is cleared if pods have been admitted since.
    { ...quota, score: DIRECT, isCleared: (change) => hasAdmittedSince(failing, change, 'namespace') },
    { ...quota, score: POSSIBLE + 0.5 },
    inTemplate(
      failing,
      RESOURCES,
      DIRECT,
      isUnstated ? 'The quota requires that value.' : 'The quota has no room for that much.',
      (leaf) => named.includes(lastKey(leaf.field)) && (isUnstated ? leaf.after === undefined : isRaised(leaf)),
    ),
    ...(isUnstated ? [] : [moreReplicas(failing, 'The quota has no room for that many pods.')]),
    {
      objects: candidates(db, [LIMIT_RANGE], summary.namespace),
      score: isUnstated ? DIRECT : LIKELY,
      why: 'The pods got their default requests and limits from it.',
      field: (leaf) => /\.default/.test(leaf.field) && (isUnstated ? leaf.after === undefined : isRaised(leaf)),
      deleted: isUnstated,
    },
  ];
}

export function podSecurityLeads(failing: Failing): Lead[] {
  return [
    {
      objects: [namespaceOf(failing)],
      score: DIRECT,
      why: 'It sets the Pod Security level that the pods break.',
      field: at(/pod-security\.kubernetes\.io\/enforce/),
      isCleared: (change) => hasAdmittedSince(failing, change, 'workload'),
    },
    inTemplate(failing, /.*securityContext|host[A-Z]|volumes|.*\.hostPort/, DIRECT, 'Pod Security judges that field.'),
  ];
}

/** `refusers` are the webhook configuration or policy on the incident's chain. */
export function refusalLeads(failing: Failing, refusers: readonly ObjectId[]): Lead[] {
  const { db, summary, health } = failing;
  const { detail = '' } = health;
  const binding = /with binding '([^']+)'/.exec(detail)?.[1];
  const objects = [
    ...refusers,
    ...(binding ? [objectId(`${ADMISSION}/ValidatingAdmissionPolicyBinding`, null, binding)] : []),
  ];
  const isLimitRange = /usage per (Container|Pod)|limit to request ratio|must be less than or equal to \w+ limit/.test(
    detail,
  );
  const isCleared = (change: Change): boolean => hasAdmittedSince(failing, change, 'workload');
  const rules = objects
    .map((id) => JSON.stringify({ ...(bodyOf(db, id).value as object), metadata: undefined }))
    .join();
  return [
    { objects, score: DIRECT, why: 'The pods must pass it, and do not.', field: IN_CONTENT, created: true, isCleared },
    {
      objects: isLimitRange ? candidates(db, [LIMIT_RANGE], summary.namespace) : [],
      score: DIRECT,
      why: 'The pods are outside its limits.',
      field: at(/^spec\b/),
      created: true,
      isCleared,
    },
    {
      objects: [namespaceOf(failing)],
      score: DIRECT,
      why: 'That label puts the namespace under the rule that refuses the pods.',
      field: ({ field }) => field.startsWith('metadata.labels') && rules.includes(JSON.stringify(lastKey(field))),
      isCleared,
    },
    ...(health.fault?.code === 'dead-webhook' ? refusers.flatMap((id) => webhookBackendLeads(failing, id)) : []),
    ...(isLimitRange ? [inTemplate(failing, RESOURCES, DIRECT, 'The LimitRange does not allow that value.')] : []),
    ...(health.fault?.code === 'admission'
      ? [inTemplate(failing, /./, LIKELY, 'The API server has refused the pods since this change.')]
      : []),
  ];
}

/** A Service whose workload is scaled to zero is not unhealthy, so the incident's chain ends before it. */
function webhookBackendLeads(failing: Failing, configuration: ObjectId): Lead[] {
  const { db, health } = failing;
  const { references = [], createdAt = 0 } = db.topology.get(configuration) ?? {};
  const services = references.flatMap((each) =>
    'id' in each && each.note === health.fault?.culprit ? (db.topology.get(each.id) ?? []) : [],
  );
  // Changes from before the webhook was registered are cleared: registering it without a backend is then the cause.
  const isCleared = (change: Change): boolean => change.at < createdAt || hasAdmittedSince(failing, change, 'workload');
  return services
    .flatMap((service): Lead[] => [
      ...backendLeads(db, service),
      {
        objects: [service.id],
        score: DIRECT,
        why: 'The webhook is called through it.',
        field: at(/^spec\.(selector|ports)/),
      },
    ])
    .map((lead) => ({ ...lead, isCleared }));
}

function namespaceOf({ summary }: Failing): ObjectId {
  return objectId(NAMESPACE, null, summary.namespace ?? '');
}

/** Whether a pod was admitted after the change, allowing a moment for admission's caches to catch up. */
function hasAdmittedSince(
  { db: { topology }, summary, top }: Failing,
  { at: time }: Change,
  of: 'workload' | 'namespace',
): boolean {
  const pods = of === 'namespace' ? topology.list(POD, summary.namespace) : podsOf(topology, top);
  return pods.some(({ createdAt = 0 }) => createdAt > time + SECOND_MS);
}
