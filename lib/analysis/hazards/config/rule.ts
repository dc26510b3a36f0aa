import { inEveryNamespace } from '@/lib/analysis/hazards/by-namespace';
import { workloadOf } from '@/lib/analysis/posture/workloads';
import type { ClusterView, Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { JOB, POD } from '@/lib/k8s/kind-keys';
import { counted, formatTime, listed } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { podsUsing } from '@/lib/kinds/targets';
import { query } from '@/lib/query/query';
import { NAMED_BY } from '@/lib/store/inputs';
import { ConfigChanges } from './config-changes';
import { readsOf } from './reads';
import { pastOf, stalenessOf, type Staleness } from './staleness';

/** How long a rollout may take to follow a change. */
const ROLLOUT_GRACE_MS = 30_000;

type StalePod = Staleness & { pod: Summary };

export const staleConfigIn = query((db: ClusterView, namespace: string): Observation[] =>
  changedIn(db, namespace).flatMap((id) => findingsFor(db, id)),
);

export const staleConfig: Rule = {
  id: 'stale-config',
  severity: 'warning',
  level: 'object',
  title: 'Pods that run on old configuration',
  summary: 'Pods read a ConfigMap or Secret at their start, it has changed since, and no rollout has followed.',
  help: 'Restart the workload with "kubectl rollout restart", or undo the change. Otherwise the next pod to start gets the new value without warning.',
  find: inEveryNamespace(staleConfigIn),
};

/** Only ConfigMaps and Secrets that something refers to are worth decompressing. */
const changedIn = query((db: ClusterView, namespace: string): ObjectId[] => {
  const { topology } = db;
  topology.read(NAMED_BY, namespace);
  return topology.graph
    .index(ConfigChanges)
    .changedIn(topology, namespace)
    .filter((id) => topology.graph.references.byName.has(id) && pastOf(db, id));
});

const findingsFor = query((db: ClusterView, source: ObjectId): Observation[] => {
  const [{ topology }, past] = [db, pastOf(db, source)];
  if (past === undefined) return [];
  const stale = podsUsing(source, topology)
    // A Job's pod is meant to finish with the configuration that it started with.
    .filter(({ health, owners }) => health.state !== 'terminating' && !owners.some(({ kind }) => kind === JOB))
    .flatMap((pod) =>
      readsOf(db, pod.id).flatMap((read): StalePod[] => {
        const staleness = read.source === source ? stalenessOf(past, read, pod.uid) : undefined;
        return staleness && db.cache.reached(staleness.since + ROLLOUT_GRACE_MS) ? [{ ...staleness, pod }] : [];
      }),
    );
  return [...groupBy(stale, ({ pod }) => workloadOf(topology, pod))]
    .filter(([workload]) => !isRollingOut(db, workload))
    .map(([workload, pods]) => observed(workload, source, pods));
});

/** A slow or failed rollout still counts as replacing the old pods. A paused rollout does not. */
function isRollingOut(db: ClusterView, { id }: Summary): boolean {
  if (!['progressing', 'degraded'].includes(db.health(id).state)) return false;
  const status = db.context().body(id).get('status');
  const count = (...keys: string[]): number => keys.map((key) => status.get(key).number).find(Boolean) ?? 0;
  return count('updatedReplicas', 'updatedNumberScheduled') < count('replicas', 'currentNumberScheduled');
}

function observed({ id, kindKey }: Summary, source: ObjectId, stale: readonly StalePod[]): Observation {
  const fields = unique(stale.flatMap((each) => each.fields)).sort();
  const keys = fields.map((field) => field.replace(/^\w+(\.|\[")|"\]$/g, '')).sort();
  const which = stale.every(({ isExact }) => isExact) ? `key${keys.length > 1 ? 's' : ''}` : 'one of the keys';
  const pods = unique(stale.map(({ pod }) => pod)).length;
  const who = kindKey === POD ? 'it' : counted(pods, 'pod');
  return {
    object: id,
    key: source,
    message: `${nameWithKind(id)} still runs on an old ${nameWithKind(source)}: ${which} ${listed(keys)} changed after ${who} started`,
    related: [source],
    evidence: [{ object: source, fields }],
    since: formatTime(stale.reduce((earliest, { since }) => Math.min(earliest, since), Infinity)),
  };
}
