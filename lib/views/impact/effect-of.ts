import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import {
  CLAIM,
  CONFIG_MAP,
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  POD,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  SECRET,
  STATEFUL_SET,
} from '@/lib/k8s/kind-keys';
import type { Edge } from '@/lib/k8s/wire';
import { containersOf } from '@/lib/kinds/workloads/template/containers';
import { UNMOUNTED } from '@/lib/kinds/workloads/template/volumes';
import { runsPods } from '@/lib/store/family';
import type { Effect } from './effects';

/** `id` depends on `through`, by this edge. */
export type Dependency = { id: ObjectId; through: ObjectId; edge: Edge };

const ROLLING = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];

/** What a change does to a direct dependent. One volume can be mounted in two ways, so there may be two. */
export function effectsOfChange(db: ClusterView, dependency: Dependency, subject: ObjectId): Effect[] {
  const { id, through, edge } = dependency;
  const { kindKey } = parseId(through);
  if (grantsAccess(dependency)) return ['regranted'];
  if (isImagePull(edge)) return ['next-pull'];
  switch (edge.type) {
    case 'reads-env':
      return [startsAfresh(db, id) ? 'next-start' : 'env-stale'];
    case 'mounts':
      if (kindKey !== CONFIG_MAP && kindKey !== SECRET) return ['refers'];
      return startsAfresh(db, id) ? ['next-start'] : mountEffects(db, edge);
    case 'owns':
      if (!runsPods(db.topology, subject) || !runsPods(db.topology, id)) return ['reconciled'];
      if (ROLLING.includes(parseId(subject).kindKey)) return ['rolled-out'];
      return [db.topology.get(subject)?.facts.customWorkload ? 'reconciled' : 'template-kept'];
    case 'deploys':
      return ['redeployed'];
    case 'defines':
      return ['redefined'];
    case 'routes':
    case 'selects':
    case 'calls':
      return ['rerouted'];
    case 'runs-on':
      return [parseId(id).kindKey === POD ? 'placed' : 'refers'];
    default:
      return [edge.to === id ? 'ruled' : 'refers'];
  }
}

/** What a deletion does to a direct dependent that survives it. `keepsPods` tells whether a Service still has pods. */
export function effectOfDeletion(dependency: Dependency, keepsPods: (service: ObjectId) => boolean): Effect {
  const { id, through, edge } = dependency;
  const { kindKey } = parseId(through);
  if (grantsAccess(dependency)) return 'revoked';
  if (isImagePull(edge)) return 'pull-fails';
  if (edge.to === id) return 'unruled';
  if (edge.type === 'runs-as') return 'loses-identity';
  if (edge.type === 'mounts' && kindKey === CLAIM) return 'holds-claim';
  if (edge.type === 'selects') return keepsPods(id) ? 'fewer-backends' : 'no-backends';
  if (edge.type === 'routes' || edge.type === 'calls') return 'unreachable';
  if (kindKey === PRIORITY_CLASS || kindKey === RUNTIME_CLASS) return 'cannot-create';
  if (edge.type === 'mounts' && edge.note === UNMOUNTED) return 'unmounted';
  if (edge.type === 'reads-env' || edge.type === 'mounts') return edge.optional ? 'optional' : 'cannot-start';
  return edge.optional ? 'still-named' : 'dangling';
}

function grantsAccess({ id, through, edge }: Dependency): boolean {
  if (edge.type === 'grants') return edge.to === id;
  return parseId(through).group === 'rbac.authorization.k8s.io' && parseId(through).kind.endsWith('Role');
}

/**
 * Whether a workload keeps no pod running, and so reads a change on its next run. Any current pods have their own
 * edges.
 */
function startsAfresh({ topology }: ClusterView, id: ObjectId): boolean {
  return parseId(id).kindKey === CRON_JOB || topology.get(id)?.facts.wantsNoPods === true;
}

function isImagePull({ field }: Edge): boolean {
  return field.includes('imagePullSecrets');
}

function mountEffects({ topology }: ClusterView, { from, field }: Edge): Effect[] {
  const [, specPath, volume] = /^([\w.]+)\.volumes\[name=([^\]]+)\]/.exec(field) ?? [];
  if (specPath === undefined) return ['file-updates'];
  const mounts = containersOf(new Field(topology.body(from)).get(...specPath.split('.')))
    .flatMap((container) => container.field.get('volumeMounts').items())
    .filter((mount) => mount.get('name').string === volume);
  if (mounts.length === 0) return ['unmounted'];
  return unique(
    mounts.map((mount) =>
      (mount.get('subPath').string ?? mount.get('subPathExpr').string) ? 'sub-path' : 'file-updates',
    ),
  );
}
