// The clauses that the built-in walkthroughs share.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { ruleLines } from '@/lib/analysis/rbac/rule-lines';
import { unique } from '@/lib/k8s/collections';
import { parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import type { Rule } from '@/lib/k8s/rbac-rule';
import { counted, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Span } from '@/lib/learn/model';
import { bodyOf } from './objects';
import { code, say, series, type Words } from './words';

const MOST_RULES = 3;

/** "3 pods, all ready". It says that there are none only if pods can be listed. */
export function podCount(db: ClusterView, pods: readonly Summary[], namespace: string | null): string {
  if (pods.length === 0) return db.topology.covers(POD, namespace) ? 'no pods' : 'no pods that can be seen here';
  const total = counted(pods.length, 'pod');
  if (!pods.some(({ applied }) => applied)) return total;
  const ready = pods.filter(({ facts }) => facts.ready).length;
  if (pods.length === 1) return `${total}, which is ${ready === 1 ? 'ready' : 'not ready'}`;
  if (ready === pods.length) return `${total}, ${ready === 2 ? 'both' : 'all'} ready`;
  return `${total}, ${ready === 0 ? 'none' : ready.toLocaleString('en-US')} of them ready`;
}

/** What follows the name of an object that provably does not exist. */
export function ifMissing(db: ClusterView, id: ObjectId): string {
  return db.presence(id) === 'missing' ? ' (which does not exist)' : '';
}

/** Ends the text with a full stop. */
export function asSentence(text: string): string {
  return text.replace(/\.?$/, '.');
}

function spelled(group: string, target: string): string {
  if (group === 'URLs') return target === 'all' ? 'every URL' : target;
  return target === 'every resource' && group !== 'any group' ? `${target} in the API group ${group}` : target;
}

/** "This cluster has 3 nodes", unless there may be more than can be seen. */
export function census({ topology }: ClusterView, kind: KindKey, count: number, noun: string): string {
  const total = counted(count, noun);
  return topology.covers(kind, null) ? `This cluster has ${total}` : `From here you can see ${total}`;
}

/** Without the digest, which nobody reads. */
export function imageName(image: string): Span {
  return code(image.replace(/(?<=.)@sha256:.*$/, ''));
}

/** "get and list pods and nodes", for the first few sets of verbs. */
export function rightsIn(rules: readonly Rule[]): Words[] {
  const lines = ruleLines(rules).flatMap(({ verbs, groups }) => {
    const targets = unique(groups.flatMap(({ group, targets: all }) => all.map((target) => spelled(group, target))));
    if (targets.length === 0 || verbs === '') return [];
    const doing = verbs === 'any verb' ? 'do anything to' : listed(verbs.split(', '), Infinity);
    return [say`${doing} ${series(targets.map((target) => (target.includes(' ') ? target : code(target))))}`];
  });
  return lines.length > MOST_RULES + 1
    ? [...lines.slice(0, MOST_RULES), ['and more, which the inspector lists']]
    : lines;
}

/** "20Gi", as granted, or else as asked for. */
export function sizeOfClaim(db: ClusterView, id: ObjectId): string | undefined {
  const claim = bodyOf(db, id);
  const granted = claim.get('status', 'capacity', 'storage').intOrString;
  return (granted ?? claim.get('spec', 'resources', 'requests', 'storage').intOrString)?.toString();
}

/** Where a Service's callers find it. */
export function dnsNameOf(service: ObjectId): string {
  const { name, namespace } = parseId(service);
  return `${name}.${namespace ?? 'default'}.svc`;
}

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** "every day at 02:15" for the commonest schedules, and the schedule as it is written for the rest. */
export function scheduleInWords(schedule: string): Words {
  if (/^\*(\/1)? \* \* \* \*$/.test(schedule)) return ['every minute'];
  const step = /^\*\/(2|3|4|5|6|10|12|15|20|30) \* \* \* \*$/.exec(schedule)?.[1];
  if (step !== undefined) return [`every ${step} minutes`];
  const [, minute, hour, day] = /^([0-5]?\d) ([01]?\d|2[0-3]|\*) \* \* ([0-7*])$/.exec(schedule) ?? [];
  if (hour === '*' && day === '*') return [`at minute ${Number(minute)} of every hour`];
  if (minute === undefined || hour === undefined || hour === '*') return say`on the schedule ${code(schedule)}`;
  return [`every ${DAYS[Number(day)] ?? 'day'} at ${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`];
}
