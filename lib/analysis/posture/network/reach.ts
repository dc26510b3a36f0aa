import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { BadQuestion, findEnd, partiesOf, type Party } from './parties';
import { otherPolicyCaveats, PLUGIN_CAVEAT } from './plugins';
import { PolicyEvaluator, type Decision } from './policy-evaluator';
import { destinationOf, type Target } from './targets';

/** Each end is `KIND/NAME`, `NAMESPACE/KIND/NAME`, an id or an IP address. A receiver's only port may be left out. */
export type Question = { from: string; to: string; port?: string };

/** Senders and receivers that the policies treat alike: pods, workloads that stand for their template, or addresses. */
export type Path = {
  verdict: Decision['verdict'];
  from: string[];
  to: string[];
  /** At the receiver, such as `8080/TCP`. */
  port: string;
  egress: Decision;
  ingress: Decision;
};

type Outcome = Pick<Path, 'verdict' | 'egress' | 'ingress'>;

export type Reach = {
  /** `partial` when it is allowed between some of the pods and denied between others. */
  verdict: Path['verdict'] | 'partial';
  message: string;
  /** An id, or an address. */
  from: string;
  to: string;
  port: string;
  paths: Path[];
  caveats: string[];
};

const PHRASES: Record<Reach['verdict'], string> = {
  allowed: 'can reach',
  denied: 'cannot reach',
  partial: 'can only partly reach',
  unknown: 'may or may not reach',
};
const ITSELF: Decision = { verdict: 'allowed', reason: 'A pod can always reach itself', policies: [] };
const TO_ITSELF: Outcome = { verdict: 'allowed', egress: ITSELF, ingress: ITSELF };

/** Whether the NetworkPolicies let a connection out of one end and into the other. Throws a BadQuestion. */
export function canReach(db: ClusterView, question: Question): Reach {
  const [sender, receiver] = [findEnd(db, question.from), findEnd(db, question.to)];
  if (typeof sender !== 'string' && sender.kindKey === SERVICE) {
    throw new BadQuestion(`Service ${sender.name} sends nothing. Name a pod or workload behind it.`);
  }
  const { port, targets, dead, isUnseen } = destinationOf(db, receiver, question.port);
  const isItself = typeof sender !== 'string' && sender === receiver && sender.kindKey === POD;
  const paths = pathsBetween(db, partiesOf(db, sender), targets, isItself);
  const verdict = dead === undefined ? verdictOf(paths) : isUnseen ? 'unknown' : 'denied';
  const message = `${labelOf(sender)} ${PHRASES[verdict]} ${labelOf(receiver)} on ${port}${dead ? `: ${dead}` : ''}`;
  const caveats = [...addressCaveats([sender, receiver], paths), ...otherPolicyCaveats(db), PLUGIN_CAVEAT];
  return { verdict, message, from: keyOf(sender), to: keyOf(receiver), port, paths, caveats };
}

/**
 * Evaluates one pod from each group of equivalent pods, so that two large workloads do not cost the product of their
 * sizes.
 */
export function pathsBetween({ topology }: ClusterView, senders: Party[], targets: Target[], isItself = false): Path[] {
  const [out, into] = [new PolicyEvaluator(topology, 'egress'), new PolicyEvaluator(topology, 'ingress')];
  const [asSender, asTarget] = [into.asPeerOf(targets.map(({ party }) => party)), out.asPeerOf(senders)];
  const senderSorts = groupBy(senders, (party) => `${out.asGuarded(party)} ${asSender(party)}`);
  const targetSorts = groupBy(targets, ({ party, port }) =>
    JSON.stringify([port, party.ports, into.asGuarded(party), asTarget(party)]),
  );
  return [...senderSorts.values()].flatMap((from) =>
    [...targetSorts.values()].map((to): Path => {
      const [[sender], [target]] = [from, to];
      const { verdict, egress, ingress } = isItself ? TO_ITSELF : decide(out, into, sender, target);
      const port = `${target.port}/${target.protocol}`;
      return { verdict, from: from.map(nameOf), to: to.map(({ party }) => nameOf(party)), port, egress, ingress };
    }),
  );
}

/** For one pair alone, which costs far less than `pathsBetween`. */
export function isDenied({ topology }: ClusterView, sender: Party, target: Target): boolean {
  const [out, into] = [new PolicyEvaluator(topology, 'egress'), new PolicyEvaluator(topology, 'ingress')];
  return decide(out, into, sender, target).verdict === 'denied';
}

function decide(out: PolicyEvaluator, into: PolicyEvaluator, sender: Party, target: Target): Outcome {
  const [egress, ingress] = [out.decide(sender, target.party, target), into.decide(target.party, sender, target)];
  const verdicts = [egress.verdict, ingress.verdict];
  const verdict = verdicts.includes('denied') ? 'denied' : verdicts.includes('unknown') ? 'unknown' : 'allowed';
  return { verdict, egress, ingress };
}

function verdictOf(paths: readonly Path[]): Reach['verdict'] {
  const verdicts = unique(paths.map(({ verdict }) => verdict));
  if (verdicts.includes('allowed') && verdicts.includes('denied')) return 'partial';
  return verdicts.length === 1 && verdicts[0] ? verdicts[0] : 'unknown';
}

function addressCaveats(ends: readonly (Summary | string)[], paths: readonly Path[]): string[] {
  const outside = ends.filter((end) => typeof end === 'string');
  const byPodAddress = paths.some(({ egress, ingress }) => egress.byPodAddress ?? ingress.byPodAddress);
  return [
    ...outside.map(
      (ip) => `${ip} is taken to be outside the cluster. A load balancer or node may rewrite addresses on the way.`,
    ),
    ...(byPodAddress ? ["It rests on an ipBlock that holds a pod's address, which some plugins do not honour."] : []),
  ];
}

function nameOf({ id, ips }: Party): string {
  return id ?? ips.join();
}

function keyOf(end: Summary | string): ObjectId {
  return typeof end === 'string' ? end : end.id;
}

function labelOf(end: Summary | string): string {
  if (typeof end === 'string') return end;
  const { kind, namespace, name } = parseId(end.id);
  return `${kind} ${namespace ?? ''}/${name}`;
}
