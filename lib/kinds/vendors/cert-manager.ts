import type { Field } from '@/lib/k8s/field';
import { SECRET } from '@/lib/k8s/kind-keys';
import { formatTime, listed } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import { dotted } from '@/lib/kinds/card-text';
import { conditionIs, conditionOf, conditionHealth } from '@/lib/kinds/conditions';
import type { KindDefinition, Relationship, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health, TimedHealth } from '@/lib/kinds/health';
import { localName, named } from '@/lib/kinds/targets';
import { timedHealthOf } from '@/lib/kinds/timed-health';
import { healthReconciled, phaseHealth, vendorKind } from './vendor-kind';

const GROUP = 'cert-manager.io';
export const CERTIFICATE = `${GROUP}/Certificate`;
const RENEWAL_GRACE_MS = 60 * 60_000;

const issuer: Relationship = {
  type: 'uses',
  to: [`${GROUP}/Issuer`, `${GROUP}/ClusterIssuer`],
  declaredBy: '`spec.issuerRef`',
  declared: (object, { namespace }) => {
    const reference = object.get('spec', 'issuerRef');
    const [group, kind] = [reference.get('group').string ?? GROUP, reference.get('kind').string ?? 'Issuer'];
    // The scope of an external issuer can only be guessed from its name.
    const extra = group === GROUP ? {} : ({ inferred: true, ifPresent: true } as const);
    return named(reference.get('name'), `${group}/${kind}`, kind.includes('Cluster') ? null : namespace, extra);
  },
};

function healthOfCertificate(object: Field): Health {
  const failed = conditionIs(object, 'Issuing', 'False');
  if (failed && object.get('status', 'lastFailureTime').exists) return conditionHealth('degraded', failed);
  const issuing = conditionIs(object, 'Issuing', 'True');
  if (issuing === undefined) return healthReconciled(object);
  const ready = conditionOf(object, 'Ready');
  if (ready?.reason === 'Expired') return conditionHealth('degraded', ready);
  return {
    ...conditionHealth('progressing', issuing, 'False'),
    reason: ready?.status === 'True' ? 'Renewing' : 'Issuing',
  };
}

/** If cert-manager is down, Ready stays True after the certificate expires. */
function expiry(object: Field): TimedHealth | undefined {
  const end = object.get('status', 'notAfter').time;
  if (end === undefined) return undefined;
  return {
    from: end,
    health: {
      state: 'degraded',
      reason: 'Expired',
      detail: `It was valid until ${formatTime(end) ?? ''}.`,
      since: end,
    },
  };
}

/** cert-manager begins to issue at `renewalTime`. If it has not, nothing will renew the certificate. */
function overdueRenewal({ id, health }: Summary, ctx: RuleContext): Health | undefined {
  if (health.state !== 'converged') return undefined;
  const status = ctx.body(id).get('status');
  const due = status.get('renewalTime').time;
  if (due === undefined || !ctx.reached(due + RENEWAL_GRACE_MS)) return undefined;
  const detail = `It was due at ${formatTime(due) ?? ''}, and expires at ${status.get('notAfter').string ?? 'an unknown time'}.`;
  return { state: 'degraded', reason: 'Renewal is overdue', detail, since: due };
}

function healthOfRequest(object: Field): Health {
  const refusal = conditionIs(object, 'Denied', 'True') ?? conditionIs(object, 'InvalidRequest', 'True');
  if (refusal) return conditionHealth('degraded', refusal, 'False');
  const ready = conditionOf(object, 'Ready');
  if (ready?.reason === 'Pending') return conditionHealth('progressing', ready);
  const isOnlyApproved = ready === undefined && conditionOf(object, 'Approved') !== undefined;
  return isOnlyApproved ? { state: 'progressing', reason: 'Waiting for its issuer' } : healthReconciled(object);
}

/** An order that is "ready" has yet to be finalized. */
const ACME_STATES: Record<string, State> = {
  valid: 'converged',
  ready: 'progressing',
  pending: 'progressing',
  processing: 'progressing',
  invalid: 'degraded',
  expired: 'degraded',
  errored: 'degraded',
};

function acme(kind: string): KindDefinition {
  return vendorKind({
    key: `acme.${GROUP}/${kind}`,
    category: 'security',
    relationships: [],
    health: (object) =>
      phaseHealth(object.get('status', 'state'), ACME_STATES, object.get('status', 'reason').string) ??
      healthReconciled(object),
    describe: (object) =>
      dotted(
        object.get('spec', 'type').string,
        object.get('spec', 'dnsName').string,
        listed(object.get('spec', 'dnsNames').strings),
      ),
  });
}

const ISSUER_TYPES = { acme: 'ACME', ca: 'CA', selfSigned: 'Self-signed', vault: 'Vault', venafi: 'Venafi' };

function describeIssuer(object: Field): string | undefined {
  return Object.entries(ISSUER_TYPES).find(([key]) => object.get('spec', key).exists)?.[1];
}

export const CERT_MANAGER_KINDS: readonly KindDefinition[] = [
  vendorKind({
    key: CERTIFICATE,
    category: 'security',
    shortNames: ['cert', 'certs'],
    relationships: [
      issuer,
      // The Secret is the result, and is absent until the first issuance.
      localName('defines', SECRET, 'spec.secretName', { optional: true }),
    ],
    health: healthOfCertificate,
    healthInContext: (subject, ctx) => timedHealthOf(subject, ctx) ?? overdueRenewal(subject, ctx),
    facts: (object) => ({ hosts: object.get('spec', 'dnsNames').strings, timed: expiry(object) }),
    describe: (object) => {
      const end = object.get('status', 'notAfter').string;
      return dotted(listed(object.get('spec', 'dnsNames').strings, 2), end && `until ${end.replace(/T.*/, '')}`);
    },
  }),
  vendorKind({
    key: `${GROUP}/CertificateRequest`,
    category: 'security',
    role: 'bookkeeping',
    relationships: [],
    health: healthOfRequest,
    describe: (object) => object.get('spec', 'issuerRef', 'name').string,
  }),
  vendorKind({ key: `${GROUP}/Issuer`, category: 'security', describe: describeIssuer }),
  vendorKind({
    key: `${GROUP}/ClusterIssuer`,
    category: 'security',
    namespaced: false,
    isHub: () => true,
    describe: describeIssuer,
  }),
  acme('Order'),
  acme('Challenge'),
];
