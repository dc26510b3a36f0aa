import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { RELEASE_FAILED, RELEASE_STUCK } from '@/lib/analysis/releases/helm-release';
import { memberEdges } from '@/lib/analysis/releases/membership';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, RELEASE_KINDS } from '@/lib/k8s/kind-keys';
import type { Finding } from '@/lib/k8s/wire';
import { runsPods } from '@/lib/store/family';
import { ownCause, passTo, type Subject, type Trace } from './trace';
import { does, quoting } from './wording';

type Means = Pick<Subject, 'db' | 'isTroubled' | 'trace'>;

/** Reasons that mean the release could not be rendered or applied, which no member's health explains. */
const OWN_FAULT =
  /^(\w+Error|BuildFailed|ArtifactFailed|DependencyNotReady|SourceNotReady|ValuesError|PruneFailed|OutOfSync)\b|is invalid|immutable|cannot patch|forbidden|denied|conflict|dry-run failed|no matches for kind|failed to apply|not valid/i;

/** A release that waits for a broken member has that member's cause. */
export function traceMembers(id: ObjectId, { db, isTroubled, trace }: Means): Trace | undefined {
  if (!RELEASE_KINDS.includes(parseId(id).kindKey)) return undefined;
  const troubled = memberEdges(db.topology, id)
    .map(({ to }) => to)
    .filter(isTroubled);
  const { reason = '', detail = '' } = db.health(id);
  const helm = troubled.find((member) => isOfKind(member, HELM_RELEASE));
  if (helm === undefined && OWN_FAULT.test(`${reason} ${detail}`)) return undefined;
  // A health check's message names what it waited for.
  const rank = (member: ObjectId): number =>
    4 * Number(detail.includes(parseId(member).name)) +
    2 * Number(runsPods(db.topology, member)) +
    Number(db.isDegraded(member));
  const member = helm ?? troubled.sort((a, b) => rank(b) - rank(a))[0];
  const next = member === undefined ? undefined : trace(member);
  return next && passTo([id], next);
}

export function isHelmFinding({ rule }: Finding): boolean {
  return rule === RELEASE_FAILED || rule === RELEASE_STUCK;
}

/** A Helm release is not an API object and has no status, so the trace starts from its finding. */
export function traceHelmRelease(id: ObjectId, means: Means): Trace | undefined {
  const finding = means.db.findingsOf(id).find(isHelmFinding);
  if (finding === undefined) return undefined;
  const { state, detail } = means.db.health(id);
  const say: Trace['say'] = (who) => `${does(who, 'are')} ${state}${quoting(detail)}`;
  const own = { key: ownCause(finding), chain: [id], speaker: id, say, alone: finding.message };
  // A release that is still pending means Helm was interrupted, so fixing a member would not unblock it.
  return (state === 'degraded' ? traceMembers(id, means) : undefined) ?? own;
}

/** A note for a member's sentence, because fixing the member does not fix the failed Helm revision. */
export function failedRevisions(db: ClusterView, findings: readonly Finding[], subject: ObjectId): string {
  if (RELEASE_KINDS.includes(parseId(subject).kindKey)) return '';
  return findings
    .filter(({ rule }) => rule === RELEASE_FAILED)
    .map(({ object }) => `. ${db.health(object).reason ?? ''} in Helm release ${parseId(object).name}`)
    .join('');
}
