// Which workloads a change would restart, and which it would leave on old configuration.
import { covers, readsOf } from '@/lib/analysis/hazards/config/reads';
import { staleConfig } from '@/lib/analysis/hazards/config/rule';
import { findingOf, type ClusterView } from '@/lib/analysis/health/cluster-view';
import { hasTemplate, workloadOf } from '@/lib/analysis/posture/workloads';
import { groupBy, unique } from '@/lib/k8s/collections';
import { Field, isWithin, lastKey } from '@/lib/k8s/field';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, DAEMON_SET, DEPLOYMENT, JOB, POD, SECRET, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import { podsUsing } from '@/lib/kinds/targets';
import type { Plan, PreviewChange } from './plan';

const ROLLS_OUT = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];

export function changesTemplate({ fields }: PreviewChange): boolean {
  return fields.some((field) => isWithin(field, 'spec.template') || isWithin(field, 'spec.jobTemplate'));
}

export function restartsOf(db: ClusterView, { changes, upsert }: Plan): { restarts: ObjectId[]; stale: Finding[] } {
  const { topology } = db;
  const gone = new Set(changes.flatMap(({ object, type }) => (type === 'deleted' ? object : [])));
  const rolled = changes.filter((change) => {
    const { object } = change;
    const [summary, spec] = [topology.get(object), new Field(upsert.get(object)).get('spec')];
    const isHeld =
      spec.get('paused').isTrue ||
      spec.get('updateStrategy', 'type').string === 'OnDelete' ||
      spec.get('replicas').number === 0;
    return (
      changesTemplate(change) &&
      !isHeld &&
      (ROLLS_OUT.includes(parseId(object).kindKey) || summary?.facts.customWorkload)
    );
  });
  // A controller replaces a deleted pod or ReplicaSet, which counts as a restart.
  const replaced = [...gone].flatMap((id) => {
    const summary = topology.get(id);
    const top = summary?.kindKey === POD && !summary.facts.dormant ? workloadOf(topology, summary) : undefined;
    return top && !gone.has(top.id) && hasTemplate(topology, top) ? top.id : [];
  });
  const restarts = [...rolled.map(({ object }) => object), ...replaced];

  const stale = changes.flatMap(({ object: source, type, values }) => {
    if (type !== 'changed' || ![CONFIG_MAP, SECRET].includes(parseId(source).kindKey)) return [];
    const pods = podsUsing(source, topology).filter(({ owners }) => !owners.some(({ kind }) => kind === JOB));
    return [...groupBy(pods, (pod) => workloadOf(topology, pod).id)].flatMap(([workload, [pod]]) => {
      const reads = readsOf(db, pod.id).filter((read) => read.source === source);
      const entries = values.filter(
        ({ field, after }) => after !== undefined && reads.some((read) => covers(read, field)),
      );
      if (entries.length === 0 || gone.has(workload) || restarts.includes(workload)) return [];
      const annotations = new Field(topology.body(workload)).get('metadata', 'annotations').keys;
      if (annotations.some((key) => key.includes('reloader.stakater.com/'))) restarts.push(workload);
      if (restarts.includes(workload)) return [];
      const keys = listed(entries.map(({ field }) => lastKey(field)));
      const message = `${nameWithKind(workload)} would not see the change to ${keys} in ${nameWithKind(source)} until its pods restart`;
      return findingOf(staleConfig, { object: workload, key: source, message, related: [source] });
    });
  });
  return { restarts: unique(restarts), stale };
}

/** The pods of templates that would change. The preview removes them, so that the new template stands in for them. */
export function oldPods({ topology }: ClusterView, { changes, upsert }: Plan): ObjectId[] {
  return changes.flatMap((change) => {
    const summary = topology.get(change.object);
    const isEmptied = new Field(upsert.get(change.object)).get('spec', 'replicas').number === 0;
    if (summary === undefined || !hasTemplate(topology, summary) || !(changesTemplate(change) || isEmptied)) return [];
    return topology
      .descendants(summary)
      .flatMap((each) => (each.kindKey === POD || hasTemplate(topology, each) ? each.id : []));
  });
}
