import type { Field } from '@/lib/k8s/field';
import { nameWithKind } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { formatDuration, formatTime, listed } from '@/lib/k8s/text';
import { conditionsOf, lastSpecWrite, STALE, UNOBSERVED } from '@/lib/kinds/conditions';
import type { KindDefinition, LocalFinding, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';

const DEFAULT_DEADLINE_SECONDS = 600;
/** A `progressDeadlineSeconds` of MaxInt32 means that the Deployment has no deadline. */
const NO_DEADLINE_SECONDS = 2 ** 31 - 1;

/** The finding on an object that has been progressing or terminating for longer than its deadline. */
export function stalled(
  subject: Summary,
  health: Health,
  definition: KindDefinition,
  ctx: RuleContext,
): LocalFinding[] {
  const isDeleting = health.state === 'terminating';
  if (!subject.applied || health.openEnded || (health.state !== 'progressing' && !isDeleting)) return [];
  const object = ctx.body(subject.id);
  const deadline = deadlineOf(
    definition,
    isDeleting ? undefined : object.get('spec', 'progressDeadlineSeconds').number,
  );
  // The deletion timestamp is the end of the grace period, before which nothing is late.
  const start = isDeleting ? object.get('metadata', 'deletionTimestamp').time : progressStart(subject, health, object);
  if (start === undefined || deadline === Infinity || !ctx.reached(start + deadline)) return [];
  const [name, span] = [nameWithKind(subject.id), `more than ${formatDeadline(deadline)}`];
  return [
    {
      rule: 'stalled',
      severity: 'warning',
      since: formatTime(health.since ?? start),
      ...(isDeleting
        ? stuckDeletion(`${name} has been terminating for ${span}`, subject, object)
        : { message: stuckProgress(name, span, health) }),
    },
  ];
}

/** The API server defaults `progressDeadlineSeconds` on every Deployment, so the default value is treated as unset. */
export function deadlineOf({ stalledAfter }: KindDefinition, ownSeconds: number = DEFAULT_DEADLINE_SECONDS): number {
  if (stalledAfter?.kind !== undefined) return stalledAfter.kind;
  if (ownSeconds >= NO_DEADLINE_SECONDS) return Infinity;
  return (ownSeconds === DEFAULT_DEADLINE_SECONDS ? stalledAfter?.general : undefined) ?? ownSeconds * 1000;
}

export function formatDeadline(milliseconds: number): string {
  return milliseconds % 60_000 === 0 ? formatDuration(milliseconds) : `${milliseconds / 1000}s`;
}

/** A time since which the object has certainly been progressing towards its current spec, if one is known. */
function progressStart(subject: Summary, health: Health, object: Field): number | undefined {
  if (health.reason === UNOBSERVED) return health.since ?? subject.createdAt;
  // A state derived only from the object's own fields has held at least since the object was last written.
  const isOwn = subject.health.state === 'progressing' && health.reason !== STALE;
  const since = health.since ?? (isOwn ? lastWrite(object) : undefined);
  return since === undefined ? undefined : Math.max(since, lastSpecWrite(object) ?? 0, subject.createdAt ?? 0);
}

function lastWrite(object: Field): number | undefined {
  const entries = object.itemsAt('metadata', 'managedFields');
  const times = entries.flatMap((entry) => entry.get('time').time ?? []);
  return times.length > 0 ? Math.max(...times) : undefined;
}

function stuckProgress(name: string, span: string, { reason }: Health): string {
  if (reason === UNOBSERVED) return `${name} has waited for ${span}, and no controller has ever observed it`;
  if (reason === STALE) return `${name} has waited for ${span} for its controller to observe its latest spec`;
  return `${name} has been progressing for ${span}${reason === undefined ? '' : `: ${reason}`}`;
}

function stuckDeletion(opening: string, { kindKey }: Summary, object: Field): Pick<LocalFinding, 'message' | 'field'> {
  const isNamespace = kindKey === NAMESPACE;
  const lists = [object.get('metadata', 'finalizers'), ...(isNamespace ? [object.get('spec', 'finalizers')] : [])];
  const finalizers = lists.flatMap(({ strings }) => strings);
  if (finalizers.length === 0) {
    const node = object.get('spec', 'nodeName').string;
    return { message: node === undefined ? opening : `${opening}: Node ${node} has not confirmed that it has stopped` };
  }
  // Each true condition of a Namespace names something that is left inside it.
  const remains = isNamespace
    ? conditionsOf(object).flatMap(({ status, message }) => (status === 'True' && message) || [])
    : [];
  const held = `${opening}, held by ${finalizers.length === 1 ? 'finalizer' : 'finalizers'} ${listed(finalizers, 5)}`;
  return { message: [held, ...remains].join('. '), field: lists.find(({ strings }) => strings.length > 0)?.path };
}
