// Groups findings by root cause. Each step is a cached query, so a change recomputes only one namespace and one
// incident.
import { findingsBy, type ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy } from '@/lib/k8s/collections';
import type { Finding } from '@/lib/k8s/wire';
import { entryOf, query } from '@/lib/query/query';
import { groupOf } from '@/lib/store/inputs';
import { ledBy, type Incident } from './incident';
import { describeFailure, type Traced } from './root-cause/failure';
import { ownCause } from './root-cause/trace';
import { Tracer } from './root-cause/tracer';

const clusterFindings = query((db: ClusterView) => findingsBy(db, 'cluster'));

export const everyFinding = query((db: ClusterView) => [
  ...db.notable().flatMap((id) => db.findingsOf(id)),
  ...clusterFindings(db),
]);

/** Drift and loops are not failures, and get incidents of their own. */
const failing = query((db: ClusterView) => everyFinding(db).filter(({ rule, loop }) => rule !== 'drift' && !loop));

const failingIn = entryOf(query((db: ClusterView) => groupBy(failing(db), ({ object }) => groupOf(object))));

/** The key of each finding's root cause, in the order of `failingIn`. */
const causesIn = query((db: ClusterView, namespace: string) => {
  const tracer = tracerFor(db);
  return (failingIn(db, namespace) ?? []).map((finding) => tracer.traceFinding(finding)?.key ?? ownCause(finding));
});

const byCause = query((db: ClusterView) => {
  const causes = new Map<Finding, string | undefined>();
  for (const [namespace, group] of groupBy(failing(db), ({ object }) => groupOf(object))) {
    const keys = causesIn(db, namespace);
    for (const [index, finding] of group.entries()) causes.set(finding, keys[index]);
  }
  return groupBy(failing(db), (finding) => causes.get(finding) ?? '');
});

const withCause = entryOf(byCause);

const failure = query((db: ClusterView, key: string): Incident | undefined => {
  const tracer = tracerFor(db);
  const [first, ...rest] = (withCause(db, key) ?? []).map((finding): Traced => ({
    finding,
    trace: tracer.traceFinding(finding),
  }));
  if (first === undefined) return undefined;
  const { cause, sentence, chain, affected } = describeFailure(db, tracer, [first, ...rest]);
  const symptoms = [first, ...rest]
    .filter(({ finding }) => finding !== cause)
    .map(({ finding, trace }) => ({
      ...finding,
      cause: cause.id,
      ...(trace?.isInferred && { inferred: true as const }),
    }));
  return {
    sentence,
    culprit: chain.at(-1) ?? cause.object,
    affected,
    chain,
    ...ledBy({ ...cause, message: sentence }, symptoms),
  };
});

export function failures(db: ClusterView): Incident[] {
  return [...byCause(db).keys()].flatMap((key) => failure(db, key) ?? []);
}

function tracerFor(db: ClusterView): Tracer {
  return new Tracer(db, (namespace) => failingIn(db, namespace) ?? []);
}
