import { nameWithKind, parseId } from '@/lib/k8s/identity';
import { NODE, STORAGE_CLASS } from '@/lib/k8s/kind-keys';
import { namedIds } from '@/lib/kinds/targets';
import { absenceOf, traceNamedLack } from './lacks';
import { endAt, leadTo, type Subject, type Trace } from './trace';
import { does, quoting, WHICH } from './wording';

const SHORT_OF = new Map<string | undefined, string>([
  ['MemoryPressure', 'memory'],
  ['DiskPressure', 'disk space'],
  ['PIDPressure', 'process ids'],
]);

export function traceNode({ summary, health: { fault, gaps, reason, detail } }: Subject): Trace {
  return endAt(summary, `node ${summary.id}`, (who) => {
    if (fault?.code === 'node-pressure') {
      const resource = SHORT_OF.get(fault.culprit);
      return resource ? `${does(who, 'are')} short of ${resource}` : `${does(who, 'report')} ${reason ?? 'trouble'}`;
    }
    const isSilent = gaps?.[0]?.observed === 'Unknown';
    return `${who.possessive} kubelet ${isSilent ? 'has stopped reporting' : `is not ready${quoting(detail)}`}`;
  });
}

/** Traces a pod to its Node, if the Node has the given fault. */
export function traceToNode(subject: Subject, code: 'lost-node' | 'node-pressure'): Trace | undefined {
  const { summary, db } = subject;
  const node = namedIds(summary, NODE).find((id) => db.health(id).fault?.code === code);
  const next = node === undefined ? undefined : subject.trace(node);
  if (node === undefined || next === undefined) return undefined;
  const link: Trace['say'] = (who) =>
    `${code === 'lost-node' ? `${does(who, 'are')} on` : `${who.subject} got evicted from`} ${nameWithKind(node)}`;
  return leadTo(summary, next, link, WHICH);
}

export function traceEviction(subject: Subject): Trace {
  const say: Trace['say'] = (who) => `${who.subject} got evicted${quoting(subject.health.detail)}`;
  return traceToNode(subject, 'node-pressure') ?? endAt(subject.summary, `evicted ${subject.top}`, say);
}

export function traceToClaim(subject: Subject): Trace {
  const { summary, health } = subject;
  const claim = health.fault?.via;
  const next = claim === undefined ? undefined : subject.trace(claim);
  if (claim !== undefined && next !== undefined) {
    return leadTo(summary, next, (who) => `${does(who, 'need')} claim ${parseId(claim).name}`, WHICH);
  }
  const say: Trace['say'] = (who) => `${does(who, 'wait')} for a claim that is not bound`;
  return traceNamedLack(subject) ?? endAt(summary, `claim ${subject.top}`, say);
}

export function traceClaim({ summary, health: { fault, detail, reason }, db }: Subject): Trace {
  const storageClass = fault?.code === 'missing-class' ? fault.via : undefined;
  if (storageClass !== undefined && db.presence(storageClass) === 'missing') {
    const say: Trace['say'] = (who) => `${who.possessive} ${nameWithKind(storageClass)} does not exist`;
    return endAt(summary, absenceOf(storageClass), say, storageClass);
  }
  // A StatefulSet's claims, and all others of their class, fail together when the provisioner does.
  const [provisioner] = reason === 'ProvisioningFailed' ? namedIds(summary, STORAGE_CLASS) : [];
  const key = `volume ${provisioner ?? summary.id}`;
  return endAt(summary, key, (who) => `${does(who, 'have')} no volume${quoting(detail, reason)}`);
}

/** A volume that does not mount or attach, or a pod network that cannot be set up. */
export function traceSetUp(subject: Subject): Trace {
  const { summary, health } = subject;
  const isNetwork = health.fault?.code === 'sandbox';
  const what = isNetwork ? 'get a sandbox' : `${/attach/i.test(health.reason ?? '') ? 'attach' : 'mount'} a volume`;
  const say: Trace['say'] = (who) => `${who.subject} cannot ${what}${quoting(health.detail)}`;
  const key = isNetwork ? `sandbox ${namedIds(summary, NODE).join()}` : `mount ${subject.top}`;
  return traceNamedLack(subject) ?? endAt(summary, key, say);
}
