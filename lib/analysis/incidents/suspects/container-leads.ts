// Changes that keep a container from starting, or from running well.
import { SECOND_MS, type Change } from '@/lib/analysis/changes/change';
import { changedObjects } from '@/lib/analysis/changes/change-log';
import { healthyAfter } from '@/lib/analysis/changes/healthy-spans';
import { changesOf } from '@/lib/analysis/changes/held-changes';
import { unique } from '@/lib/k8s/collections';
import { Field, lastKey } from '@/lib/k8s/field';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  LIMIT_RANGE,
  ROLE,
  ROLE_BINDING,
  SECRET,
  SERVICE_ACCOUNT,
} from '@/lib/k8s/kind-keys';
import type { Reference } from '@/lib/kinds/definition';
import { namedIds } from '@/lib/kinds/targets';
import { podsOf } from '@/lib/store/family';
import { hasRunOn, inTemplate, isLongBefore, ofContainer, type Failing } from './failing';
import { at, bodyOf, candidates, DIRECT, EXACT, isLowered, isOverwrite, LIKELY, mentions, type Lead } from './lead';

/** A container without a readiness probe counts as ready until it crashes, so a short healthy span proves nothing. */
const CRASH_MARGIN_MS = 2000;
/** Between LIKELY and DIRECT. */
const VERY_LIKELY = 2.5;

export function imageLeads(failing: Failing): Lead[] {
  const { db, summary, health, family } = failing;
  const image = health.fault?.culprit;
  const pullSecrets = summary.references.flatMap((each) =>
    'id' in each && each.field.includes('imagePullSecrets') ? each.id : [],
  );
  const events = db.topology.events(summary).map(({ message }) => message);
  const isAbsent = /not found|manifest unknown|invalid reference/i.test([health.detail, ...events].join());
  const why = 'The pod pulls its image with it.';
  const isCleared = (change: Change): boolean => isAbsent || hasStartedSince(failing, change);
  return [
    {
      objects: family,
      score: EXACT,
      why: 'It set the image that cannot be pulled.',
      field: ({ after }) => after === image,
      // An image that was pulled before is not at fault, unless the registry has lost it.
      isCleared: ({ at: time }) => !isAbsent && healthyAfter(db.topology, failing.top.id, time) !== undefined,
    },
    inTemplate(
      failing,
      /imagePullSecrets|serviceAccountName|.*\.imagePullPolicy/,
      DIRECT,
      'It decides how the image is pulled.',
    ),
    { objects: pullSecrets, score: DIRECT, why, field: at(/^data\b/), deleted: true, isCleared },
    { objects: namedIds(summary, SERVICE_ACCOUNT), score: DIRECT, why, field: at(/^imagePullSecrets/), isCleared },
  ];
}

export function memoryLeads(failing: Failing): Lead[] {
  const { db, summary, family, onset } = failing;
  const defaults = bodyOf(db, summary.id).get('metadata', 'annotations', 'kubernetes.io/limit-ranger').string;
  return [
    {
      objects: family,
      score: DIRECT,
      why: 'It lowered the memory limit that the container runs into.',
      field: (leaf) => isOwn(failing, leaf.field) && leaf.field.endsWith('.limits.memory') && isLowered(leaf),
      // A container may take hours to reach its limit, but not weeks.
      isCleared: ({ at: time }) => onset !== undefined && onset - time > 7 * 24 * 3_600_000,
    },
    {
      objects: defaults?.includes('memory') ? candidates(db, [LIMIT_RANGE], summary.namespace) : [],
      score: DIRECT,
      why: 'The container gets its memory limit from it.',
      field: at(/\.(default|max)\.memory$/),
      created: true,
      isCleared: (change) => hasStartedSince(failing, change),
    },
    ...programLeads(failing),
  ];
}

export function probeLeads(failing: Failing): Lead[] {
  const { health } = failing;
  const probe = `${health.fault?.culprit ?? 'readiness'}Probe`;
  const isMine: Lead['field'] = ({ field }) => isOwn(failing, field);
  const isCleared = (change: Change): boolean => hasRunOn(failing, change, leastProof(failing));
  const target = ofContainer(`${probe}\\.(httpGet|tcpSocket|exec|grpc)`);
  return [
    { ...inTemplate(failing, target, DIRECT, 'It changed what the failing probe asks.', isMine), isCleared },
    {
      ...inTemplate(failing, ofContainer(`${probe}|ports`), VERY_LIKELY, 'The failing probe depends on it.', isMine),
      isCleared,
    },
    ...programLeads(failing),
  ];
}

/** Leads for everything that affects a running container, such as its command, variables and files. */
export function programLeads(failing: Failing): Lead[] {
  const isCleared = (change: Change): boolean => hasRunOn(failing, change, leastProof(failing));
  const words = lastWords(failing);
  const own = (fields: string, score: number, why: string, when?: Lead['field']): Lead => ({
    ...inTemplate(
      failing,
      ofContainer(fields),
      score,
      why,
      (leaf, change) => isOwn(failing, leaf.field) && (when?.(leaf, change) ?? true),
    ),
    isCleared,
  });
  const isNamed: Lead['field'] = ({ field, after }) =>
    [/\[name=([^\]]+)]\.[\w.]+$/.exec(field)?.[1], after].some(
      (each) => typeof each === 'string' && each.length > 3 && mentions(words, each),
    );
  return [
    own('env|volumeMounts', DIRECT, "The container's last message names it.", isNamed),
    own('command|workingDir|securityContext', DIRECT, 'It changed how the failing container is started.'),
    own('image', LIKELY, 'The container has failed since it runs this image.'),
    own('args|env|volumeMounts', LIKELY, 'The container has failed since it is started this way.', isOverwrite),
    {
      ...inTemplate(
        failing,
        /securityContext|serviceAccountName|automount|dns|hostAliases|hostNetwork|volumes/,
        LIKELY,
        'The pods have failed since they run this way.',
      ),
      isCleared,
    },
    ...configLeads(failing, words),
    ...rightsLeads(failing),
  ];
}

function configLeads(failing: Failing, words: string): Lead[] {
  const { summary, top } = failing;
  const uses = summary.references.filter(
    (each): each is Reference & { id: ObjectId; key?: string } =>
      'id' in each &&
      (each.type === 'reads-env' || each.type === 'mounts') &&
      [CONFIG_MAP, SECRET].includes(parseId(each.id).kindKey),
  );
  return uses.flatMap(({ id, key, type, field: where }): Lead[] => {
    const isRead = ({ field }: { field: string }): boolean =>
      /^(data|binaryData)\b/.test(field) && (key ?? lastKey(field)) === lastKey(field);
    const isCleared = (change: Change): boolean =>
      hasStartedSince(failing, change) ||
      // A variable is read at the start, and a file at any time.
      (type === 'reads-env'
        ? change.at > lastStart(failing)
        : isLongBefore(change, failing.onset) && change.at > (summary.createdAt ?? 0));
    const common = { objects: isOwn(failing, where) ? [id] : [], isCleared };
    const use = type === 'reads-env' ? 'reads it when a container starts' : 'mounts it';
    return [
      {
        ...common,
        score: DIRECT,
        why: "The container's last message names that key.",
        field: (leaf) => isRead(leaf) && mentions(words, lastKey(leaf.field)),
      },
      {
        ...common,
        score: type === 'reads-env' ? VERY_LIKELY : LIKELY,
        why: `${nameWithKind(top.id)} ${use}, and has not run well with it since.`,
        field: (leaf, change) => isRead(leaf) && isOverwrite(leaf, change),
        deleted: true,
      },
    ];
  });
}

/** Leads for lost RBAC rights. A controller that loses one usually crashes, since it cannot fill its informer cache. */
function rightsLeads(failing: Failing): Lead[] {
  const { db, summary } = failing;
  const [account] = namedIds(summary, SERVICE_ACCOUNT);
  if (account === undefined) return [];
  const { name, namespace } = parseId(account);
  const isSubject = (binding: Field): boolean =>
    binding
      .itemsAt('subjects')
      .some(
        ({ stringMap: each }) =>
          each.kind === 'ServiceAccount' && each.name === name && (each.namespace ?? namespace) === namespace,
      );
  const bindings = db.topology
    .referrers(account)
    .filter(({ kindKey }) => kindKey === ROLE_BINDING || kindKey === CLUSTER_ROLE_BINDING);
  const roles = bindings.flatMap((binding) => [...namedIds(binding, ROLE), ...namedIds(binding, CLUSTER_ROLE)]);
  const former = [
    ...candidates(db, [ROLE_BINDING], namespace),
    ...changedObjects(db.topology, CLUSTER_ROLE_BINDING, null),
  ];
  const common = {
    score: LIKELY,
    why: `It took rights from ${nameWithKind(account)}, which the pods run as.`,
    isCleared: (change: Change) => hasStartedSince(failing, change),
  };
  const isTaken: Lead['field'] = ({ field, before, after }) =>
    field.startsWith('rules') && [before ?? []].flat().some((each) => ![after].flat().includes(each));
  const isDropped: Lead['field'] = ({ field, before }) => field.startsWith('subjects') && before === name;
  return [
    { ...common, objects: unique(roles), field: isTaken, deleted: true },
    { ...common, objects: former, field: isDropped, deleted: isSubject },
  ];
}

/** Whether a pod of the workload has started after the change, and ran well. */
function hasStartedSince(failing: Failing, change: Change): boolean {
  const { db, top } = failing;
  const isWell = podsOf(db.topology, top).some(
    ({ id, createdAt = 0, facts }) => createdAt > change.at && facts.ready && db.health(id).state === 'converged',
  );
  const rollouts = changesOf(db, top.id).filter(
    ({ at: time, type, fields }) => time > change.at && (type === 'created' || fields.some(at(/^spec\.template\b/))),
  );
  return isWell || rollouts.some((rollout) => hasRunOn(failing, rollout, leastProof(failing)));
}

/** False for a field of another container than the failing one. */
function isOwn({ health }: Failing, field: string): boolean {
  const name = /ontainers\[name=([^\]]+)]/.exec(field)?.[1];
  return name === undefined || name === (health.fault?.container ?? name);
}

function statusOfContainer({ db, summary, health }: Failing): Field {
  const status = bodyOf(db, summary.id).get('status');
  const all = [...status.itemsAt('containerStatuses'), ...status.itemsAt('initContainerStatuses')];
  return all.find((each) => each.get('name').string === health.fault?.container) ?? new Field(undefined);
}

function lastExit(failing: Failing): Field {
  const status = statusOfContainer(failing);
  const now = status.get('state', 'terminated');
  return now.exists ? now : status.get('lastState', 'terminated');
}

function lastStart(failing: Failing): number {
  const running = statusOfContainer(failing).get('state', 'running', 'startedAt').time;
  return (running ?? lastExit(failing).get('startedAt').time ?? Infinity) + SECOND_MS;
}

/** How long a container must have run on a template to clear that template: twice as long as it now lasts. */
function leastProof(failing: Failing): number {
  const exit = lastExit(failing);
  const lasted = (exit.get('finishedAt').time ?? 0) - (exit.get('startedAt').time ?? 0);
  return exit.exists ? 2 * Math.max(0, lasted) + CRASH_MARGIN_MS : -1;
}

function lastWords(failing: Failing): string {
  return lastExit(failing).get('message').string ?? '';
}
