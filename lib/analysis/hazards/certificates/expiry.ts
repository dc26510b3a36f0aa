import { workloadOf } from '@/lib/analysis/posture/workloads';
import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { formatTime, listed } from '@/lib/k8s/text';
import { namedIds } from '@/lib/kinds/targets';
import { CERTIFICATE } from '@/lib/kinds/vendors/cert-manager';
import { UNMOUNTED } from '@/lib/kinds/workloads/template/volumes';
import { query } from '@/lib/query/query';
import { expiryOf, issuersOf, WARNING_DAYS } from './renewal';

type Expiry = NonNullable<ReturnType<typeof expiryOf>>;

/** For a Secret, or for an object with a `caBundle`. Webhooks that share a CA are one finding. */
export const expiringIn = query((db: ClusterView, id: ObjectId): Observation[] => {
  const holder = db.topology.get(id);
  if (holder === undefined) return [];
  return [...groupBy(holder.facts.certificates ?? [], ({ notAfter }) => notAfter).values()].flatMap((alike) => {
    const [{ field, notAfter }] = alike;
    const expiry = expiryOf(db, holder, alike[0]);
    if (expiry === undefined) return [];
    const users = holder.kindKey === SECRET ? usersOf(db, id) : undefined;
    if (users?.length === 0) return [];
    const subject = `${nameWithKind(id)} ${users ? `holds a certificate for ${listed(users.map(nameWithKind))}` : 'trusts a CA'}`;
    const issuers = issuersOf(db, holder).map((issuer) => ({ object: issuer.id }));
    return {
      object: id,
      field,
      ...worded(subject, expiry, notAfter),
      related: users,
      evidence: [{ object: id, fields: alike.map((each) => each.field) }, ...issuers],
    };
  });
});

/** For a Certificate whose Secret cannot be read. An expired Certificate is already reported as degraded. */
export const expiringByStatus = query((db: ClusterView, id: ObjectId): Observation[] => {
  const certificate = db.topology.get(id);
  const [secret] = certificate ? namedIds(certificate, SECRET) : [];
  if (!certificate || secret === undefined || db.topology.get(secret)?.facts.certificates) return [];
  const status = db.context().body(id).get('status');
  const notAfter = status.get('notAfter').time;
  if (notAfter === undefined || expiryOf(db, certificate, { notBefore: notAfter, notAfter }) !== 'expiring') return [];
  const users = usersOf(db, secret);
  if (users.length === 0) return [];
  const subject = `${nameWithKind(id)} has issued a certificate for ${listed(users.map(nameWithKind))}`;
  return [{ object: id, ...worded(subject, 'expiring', notAfter), related: users, evidence: [{ object: id }] }];
});

function worded(subject: string, expiry: Expiry, notAfter: number): Pick<Observation, 'message' | 'since'> {
  const time = formatTime(notAfter);
  return expiry === 'expired'
    ? { message: `${subject} that expired at ${time ?? ''}`, since: time }
    : { message: `${subject} that expires within ${WARNING_DAYS} days, at ${time ?? ''}, with no renewal under way` };
}

/**
 * The objects that serve or mount a Secret, with pods counted as their workload. Writers of the Secret are left out.
 */
function usersOf(db: ClusterView, secret: ObjectId): ObjectId[] {
  const { topology } = db;
  const users = db
    .incoming(secret)
    .filter(({ type, note }) => ['uses', 'mounts', 'reads-env'].includes(type) && note !== UNMOUNTED)
    .flatMap(({ from }) => topology.get(from) ?? [])
    .filter(({ kindKey, facts }) => kindKey !== CERTIFICATE && !facts.dormant && !facts.wantsNoPods);
  return unique(users.map((user) => workloadOf(topology, user).id));
}
