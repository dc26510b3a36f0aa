import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { readinessOf } from '@/lib/analysis/health/readiness';
import { groupBy, unique } from '@/lib/k8s/collections';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { POD, RELEASE_KINDS, SERVICE } from '@/lib/k8s/kind-keys';
import { compareText } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { runsPods } from '@/lib/store/family';
import { consequenceOf } from './operators';
import { failedRevisions } from './releases';
import { sentenceFor, type Share } from './sentence';
import type { Trace } from './trace';
import { isSymptom, type Tracer } from './tracer';

/** A finding with the trace to its cause. It has no trace if it is its own cause. */
export type Traced = { finding: Finding; trace?: Trace };

/** The description of a group of findings that share a cause. */
export type Failure = { cause: Finding; sentence: string; chain: ObjectId[]; affected: ObjectId[] };

/** One top-level object's part in a failure, described from its highest affected object. */
type Sufferer = Traced & { top: ObjectId; chain: ObjectId[]; share: Share; rank: number[] };

export function describeFailure(db: ClusterView, tracer: Tracer, group: readonly [Traced, ...Traced[]]): Failure {
  const sufferers = [...groupBy(group, ({ finding }) => tracer.topOf(finding.object))].map(([top, own]) =>
    suffererOf(db, tracer, top, own),
  );
  const { top, chain, share, finding, trace } = sufferers.reduce((a, b) => (byRank(b, a) < 0 ? b : a));
  const summary = db.topology.get(top);
  const findings = group.map((each) => each.finding);
  return {
    cause: causeAmong(db, findings, chain) ?? finding,
    sentence:
      summary && trace && isSymptom(finding)
        ? sentenceFor(db, summary, trace, share) + consequenceOf(db, findings, top) + failedRevisions(db, findings, top)
        : finding.message,
    chain,
    affected: unique([...sufferers.sort(byRank).map((each) => each.top), ...routesTo(db, findings)]),
  };
}

function suffererOf(db: ClusterView, tracer: Tracer, top: ObjectId, own: readonly [Traced, ...Traced[]]): Sufferer {
  const height = ({ finding }: Traced): number => tracer.controllersOf(finding.object).length;
  const symptoms = own.filter(({ finding }) => isSymptom(finding));
  const highest = (symptoms.length > 0 ? symptoms : own).reduce((a, b) => (height(b) < height(a) ? b : a));
  const { object } = highest.finding;
  const chain = unique([...tracer.controllersOf(object), ...(highest.trace?.chain ?? [object])]);
  const pods = symptoms.filter(({ finding }) => isOfKind(finding.object, POD)).length;

  // The sentence prefers a workload, then one that has the fault itself, and then the one with the fewest ready pods.
  const { topology } = db;
  const summary = topology.get(top);
  const readiness = summary && symptoms.length > 0 ? readinessOf(db, summary) : undefined;
  const workloads = unique(chain.filter((id) => runsPods(topology, id)).map((id) => tracer.topOf(id)));
  const rank = [
    Number(symptoms.length === 0),
    Number(workloads[0] !== top),
    workloads.length,
    // A release fails only through its members, so chains that pass through releases rank lower.
    chain.slice(0, -1).filter((id) => RELEASE_KINDS.includes(parseId(id).kindKey)).length,
    readiness ? readiness.ready / Math.max(1, readiness.wanted) : 1,
    -chain.length,
  ];
  return { ...highest, top, chain, share: { pods, isOwn: object === top }, rank };
}

function byRank(a: Sufferer, b: Sufferer): number {
  return a.rank.map((value, index) => value - (b.rank[index] ?? 0)).find(Boolean) ?? compareText(a.top, b.top);
}

/**
 * The finding on the chain that best stands for the cause. A workload's comes before its pod's, so that an incident
 * keeps its id while pods come and go.
 */
function causeAmong(db: ClusterView, findings: readonly Finding[], chain: readonly ObjectId[]): Finding | undefined {
  const onChain = findings
    .filter(({ object }) => chain.includes(object))
    .sort((a, b) => chain.indexOf(a.object) - chain.indexOf(b.object));
  const deepest = onChain.at(-1);
  return (
    onChain.find((finding) => !isSymptom(finding)) ??
    (deepest && runsPods(db.topology, deepest.object) ? onChain.find(({ rule }) => rule === 'degraded') : undefined) ??
    deepest
  );
}

/** An Ingress or route has no finding when its Service is down, but is still affected. */
function routesTo({ topology }: ClusterView, findings: readonly Finding[]): ObjectId[] {
  return findings
    .filter(({ rule, object }) => rule === 'degraded' && isOfKind(object, SERVICE))
    .flatMap(({ object }) => topology.incoming(object, (type) => type === 'routes'))
    .flatMap(({ type, from }) => (type === 'routes' ? from : []));
}
