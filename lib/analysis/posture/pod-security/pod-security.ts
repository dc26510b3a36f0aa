import type { ClusterView, Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { namespacesIn, podIn, workloadsIn, type Workload } from '@/lib/analysis/posture/workloads';
import { getOrCreate, groupBy } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, objectId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, NODE, POD } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { query } from '@/lib/query/query';
import { standardOf, type Standard } from './levels';
import { unseenNamespaces } from './unenforced';
import { checkerFor, type Violation } from './violations';

/** The Kubernetes version that these checks were verified against. */
const ASSUMED_MINOR = 34;
/** The last version that changed a control. A later pinned version is the same as `latest`. */
const NEWEST_MINOR = 37;
const NODES_ASKED = 3;

export const podSecurity: Rule = {
  id: 'pod-security',
  severity: 'info',
  level: 'posture',
  title: 'Pods that violate their Pod Security level',
  summary: "A pod, or a workload's template, breaks a control of the Pod Security level that its Namespace names.",
  help: 'Change the field. Admission never evicts a pod, but where the level is enforced it refuses the next one.',
  find: (db, focus) => namespacesIn(db, focus).flatMap((namespace) => observationsIn(db, namespace)),
  caveats: (db, focus) => {
    const namespaces = namespacesIn(db, focus);
    const isAssumed = !clusterMinor(db) && namespaces.some((name) => standardsOf(db, name).length > 0);
    return [
      ...unseenNamespaces(db, focus),
      ...(isAssumed
        ? [`No Node tells the cluster's version, so the latest standard is that of 1.${ASSUMED_MINOR}.`]
        : []),
    ];
  },
};

const observationsIn = query((db: ClusterView, namespace: string): Observation[] => {
  if (standardsOf(db, namespace).length === 0) return [];
  return workloadsIn(db, namespace).flatMap((workload) => observe(workload, ({ id }) => violationsOf(db, id)));
});

/** Cached for each object, so that a write reparses only that object. */
const violationsOf = query((db: ClusterView, id: ObjectId): readonly Violation[] => {
  const summary = db.topology.get(id);
  return summary ? checkerIn(db, summary.namespace ?? '')(podIn(new Field(db.topology.body(id)), summary)) : [];
});

const checkerIn = query((db: ClusterView, namespace: string) => checkerFor(standardsOf(db, namespace)));

/** Inferred from the newest Nodes, since files and recordings do not hold the API server's version. */
const clusterMinor = query(({ topology }: ClusterView): number | undefined => {
  const newest = topology.list(NODE, null).sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
  const minors = newest.slice(0, NODES_ASKED).flatMap(({ id }) => {
    const version = new Field(topology.body(id)).get('status', 'nodeInfo', 'kubeletVersion').string ?? '';
    return /^v1\.(\d+)/.exec(version)?.slice(1).map(Number) ?? [];
  });
  return minors.length > 0 ? Math.max(...minors) : undefined;
});

/** A Namespace's standards, the enforced one first. A version newer than the cluster is treated as the cluster's. */
function standardsOf(db: ClusterView, namespace: string): Standard[] {
  const labels = db.topology.get(objectId(NAMESPACE, null, namespace))?.labels ?? {};
  const latest = clusterMinor(db);
  const standards = (['enforce', 'warn', 'audit'] as const)
    .flatMap((mode) => standardOf(labels, mode) ?? [])
    .filter(({ level }) => level !== 'privileged')
    .map(({ minor, ...rest }) => ({
      ...rest,
      minor: Math.min(minor, latest ?? (minor > NEWEST_MINOR ? ASSUMED_MINOR : minor)),
    }));
  return [...groupBy(standards, ({ level, minor }) => `${level} ${minor}`).values()].map(([first]) => first);
}

/**
 * A violation in the template is reported on the workload. One that only pods have, as from a sidecar, is reported on a
 * pod.
 */
function observe({ top, pods }: Workload, check: (each: Summary) => readonly Violation[]): Observation[] {
  const found = new Map<string, { violation: Violation; holder: Summary; pods: Summary[] }>();
  if (top.kindKey !== POD) {
    for (const violation of check(top)) found.set(violation.field, { violation, holder: top, pods: [] });
  }
  for (const [violations, alike] of groupBy(pods, check)) {
    for (const violation of violations) {
      const entry = getOrCreate(found, violation.field, () => ({ violation, holder: alike[0], pods: [] }));
      entry.pods = entry.pods.concat(alike);
    }
  }
  return [...found.values()].map(({ violation, holder, pods: having }) => {
    const prefix = podIn(new Field(undefined), holder).path;
    const field = prefix === '' ? violation.field : `${prefix}.${violation.field}`;
    const others = having.filter((pod) => pod !== holder).map(({ id }) => id);
    const subject =
      holder === top ? nameWithKind(top.id) : `${counted(having.length, 'pod')} of ${nameWithKind(top.id)}`;
    const verb = holder === top || having.length === 1 ? 'violates' : 'violate';
    return {
      object: holder.id,
      field,
      live: violation.value ?? undefined,
      message: `${subject} ${verb} ${describe(violation, field, top)}`,
      related: others.length > 0 ? others.sort() : undefined,
    };
  });
}

function describe({ standard: { level, mode }, control, must }: Violation, field: string, top: Summary): string {
  const stance = { enforce: 'enforces', warn: 'only warns of', audit: 'only audits' }[mode];
  return `the ${level} level, which Namespace ${top.namespace ?? ''} ${stance}: ${field} ${must} (${control})`;
}
