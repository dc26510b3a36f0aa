import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { ADMISSION, NAMESPACE, WEBHOOK_CONFIGURATIONS } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { absenceOf, traceNamedLack } from './lacks';
import { endAt, leadTo, passTo, type Subject, type Trace } from './trace';
import { quoting, voiceOf } from './wording';

// These functions trace a workload whose pods the API server refuses. No field refers to a quota, policy or webhook, so
// the step to it is the only kind in a chain that has no edge.

export function traceQuota(subject: Subject): Trace {
  const { fault, detail = '' } = subject.health;
  const quota = fault?.via ?? '';
  const usage = /requested: (\S+), used: (\S+), limited: (\S+)/.exec(detail);
  const say: Trace['say'] = (who) =>
    usage
      ? `${nameWithKind(quota)} has no room for another pod: ${describeUsage(usage.slice(1).map(amountsIn))}`
      : `${nameWithKind(quota)} refuses ${who.possessive} pods${quoting(/failed quota: \S+ (.*)/s.exec(detail)?.[1])}`;
  return blame(subject, `quota ${quota}`, say, quota);
}

/** Parses "limits.cpu=2,pods=1". */
function amountsIn(list: string): Map<string, string> {
  return new Map([...list.matchAll(/([^,=]+)=([^,]+)/g)].map(([, resource = '', amount = '']) => [resource, amount]));
}

function describeUsage([requested, used, limited]: Map<string, string>[]): string {
  const parts = [...(requested ?? [])].map(([resource, amount]) => {
    const need = resource.endsWith('pods') ? '' : ` (a pod needs ${amount})`;
    return `${used?.get(resource) ?? '?'} of ${limited?.get(resource) ?? '?'} ${resource} in use${need}`;
  });
  return listed(parts);
}

export function tracePodSecurity(subject: Subject): Trace {
  const { summary, health } = subject;
  const namespace = summary.namespace ?? '';
  const level = health.fault?.culprit?.replace(/:.*/, '') ?? '';
  // In the message, each failed check is followed by its details in brackets.
  const checks = /violates PodSecurity "[^"]+": (.*)/s.exec(health.detail ?? '')?.[1]?.replace(/ \([^)]*\)/g, '');
  const say: Trace['say'] = (who) =>
    `${who.possessive} pods break the ${level} Pod Security level of namespace ${namespace}${quoting(checks)}`;
  return blame(subject, `pod-security ${namespace}`, say, objectId(NAMESPACE, null, namespace));
}

export function traceRefusal(subject: Subject): Trace {
  const { summary, db, health } = subject;
  const { fault, detail = '' } = health;
  const name = fault?.culprit;
  if (name === undefined) {
    const why = quoting(detail.replace(/^.*?is (forbidden|invalid): /s, ''));
    const say: Trace['say'] = (who) => `the API server refuses ${who.possessive} pods${why}`;
    return traceNamedLack(subject) ?? endAt(summary, `refused ${subject.top}`, say);
  }
  const isPolicy = detail.includes('ValidatingAdmissionPolicy');
  const culprit = isPolicy
    ? objectId(`${ADMISSION}/ValidatingAdmissionPolicy`, null, name)
    : configurationsByWebhook(db).get(name)?.id;
  const why = quoting(/denied (?:the )?request:(.*)/s.exec(detail)?.[1]);
  const refuser = `${isPolicy ? 'admission policy' : 'webhook'} ${name}`;
  // One webhook may front a whole policy engine, so its message is part of the key that separates causes.
  const key = isPolicy
    ? refuser
    : `${refuser} ${why.replaceAll(parseId(subject.top).name, '').replace(/-[a-z\d]{5,10}\b/g, '')}`;
  return blame(subject, key, (who) => `${refuser} refuses ${who.possessive} pods${why}`, culprit);
}

export function traceDeadWebhook(subject: Subject): Trace {
  const { summary, db, health } = subject;
  const name = health.fault?.culprit ?? '';
  const link: Trace['say'] = (who) => `${who.possessive} pods must pass webhook ${name}`;
  const configuration = configurationsByWebhook(db).get(name);
  const [service] =
    configuration?.references.flatMap((each) => ('id' in each && each.note === name ? each.id : [])) ?? [];
  if (configuration && service !== undefined) {
    const voice = voiceOf(`whose ${nameWithKind(service)}`);
    if (db.presence(service) === 'missing') {
      const absent = endAt(configuration, absenceOf(service), (who) => `${who.subject} does not exist`, service);
      return leadTo(summary, absent, link, voice);
    }
    // A webhook that refuses its own pods is its own cause.
    const isDeeper = subject.isTroubled(service) && db.health(service).fault?.code !== 'dead-webhook';
    const next = isDeeper ? subject.trace(service) : undefined;
    if (next) return leadTo(summary, passTo([configuration.id], next), link, voice);
  }
  const why = quoting(
    /failed calling (?:admission )?webhook "[^"]+": (?:failed to call webhook: )?(?:Post "[^"]*": )?(.*)/s.exec(
      health.detail ?? '',
    )?.[1],
  );
  return blame(
    subject,
    `dead-webhook ${name}`,
    (who) => `${link(who)}, which does not answer${why}`,
    configuration?.id,
  );
}

/** If the culprit cannot be seen, the refused workload is blamed instead. */
function blame({ summary, db }: Subject, key: string, say: Trace['say'], culprit: ObjectId | undefined): Trace {
  return endAt(summary, key, say, culprit === undefined ? undefined : db.topology.get(culprit)?.id);
}

const configurationsByWebhook = query(({ topology }: ClusterView): Map<string | undefined, Summary> => {
  const configurations = WEBHOOK_CONFIGURATIONS.flatMap((kind) => topology.list(kind, null));
  return new Map(
    configurations.flatMap((configuration) =>
      new Field(topology.body(configuration.id))
        .itemsAt('webhooks')
        .map((webhook) => [webhook.get('name').string, configuration] as const),
    ),
  );
});
