import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { CertificateInfo } from '@/lib/k8s/certificate';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { conditionIs } from '@/lib/kinds/conditions';
import type { Summary } from '@/lib/kinds/definition';
import { namedIds } from '@/lib/kinds/targets';
import { CERTIFICATE } from '@/lib/kinds/vendors/cert-manager';

export const WARNING_DAYS = 14;
const WARNING_MS = WARNING_DAYS * 86_400_000;
/** Tools renew with a third of the lifetime left, so a renewal is late once only a sixth is left. */
const LATE_SHARE = 1 / 6;

/** The cert-manager Certificates that fill a Secret, or whose CA is injected into a webhook. */
export function issuersOf({ topology }: ClusterView, holder: Summary): Summary[] {
  const secrets = holder.kindKey === SECRET ? [holder.id] : namedIds(holder, SECRET);
  const named = namedIds(holder, CERTIFICATE).flatMap((id) => topology.get(id) ?? []);
  return [...named, ...secrets.flatMap((id) => topology.referrers(id).filter((each) => fills(each, id)))];
}

export function fills({ id, references }: Summary, secret: ObjectId): boolean {
  return (
    isOfKind(id, CERTIFICATE) &&
    references.some((each) => each.type === 'defines' && 'id' in each && each.id === secret)
  );
}

export function isIssuing(db: ClusterView, { id }: Summary): boolean {
  return !db.isDegraded(id) && conditionIs(db.context().body(id), 'Issuing', 'True') !== undefined;
}

/**
 * Whether the certificate has expired, or soon will with no renewal due. The calling query reruns when that changes.
 */
export function expiryOf(
  db: ClusterView,
  holder: Summary,
  { notBefore, notAfter }: Pick<CertificateInfo, 'notBefore' | 'notAfter'>,
): 'expired' | 'expiring' | undefined {
  const { cache } = db;
  if (!cache.reached(notAfter - WARNING_MS)) return undefined;
  if (cache.reached(notAfter)) return 'expired';
  const issuers = holder.kindKey === CERTIFICATE ? [holder] : issuersOf(db, holder);
  if (issuers.some((issuer) => isIssuing(db, issuer) || isScheduled(db, issuer, notAfter))) return undefined;
  const mayBeRenewed = issuers.length === 0 && hasUnseenRenewer(db, holder);
  return mayBeRenewed && !cache.reached(notAfter - (notAfter - notBefore) * LATE_SHARE) ? undefined : 'expiring';
}

/** Whether cert-manager will renew in time. An overdue or failed renewal makes the Certificate degraded. */
function isScheduled(db: ClusterView, { id }: Summary, notAfter: number): boolean {
  const due = db.context().body(id).get('status', 'renewalTime').time;
  return due !== undefined && due < notAfter && !db.isDegraded(id);
}

/**
 * Whether an operator, or a Certificate that the viewer cannot see, may renew this one. Such certificates may last only
 * days.
 */
function hasUnseenRenewer(db: ClusterView, holder: Summary): boolean {
  const annotations = db.context().body(holder.id).get('metadata', 'annotations').keys;
  const isOfCertManager = annotations.some((key) => key.startsWith('cert-manager.io/'));
  return holder.owners.length > 0 || (isOfCertManager && !db.topology.covers(CERTIFICATE, holder.namespace));
}
