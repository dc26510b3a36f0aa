import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import { nameWithKind, splitKindKey, type ObjectId } from '@/lib/k8s/identity';
import { CLAIM, CRON_JOB, POD, RESOURCE_QUOTA } from '@/lib/k8s/kind-keys';
import { parseQuantity } from '@/lib/k8s/quantity';
import { matches } from '@/lib/k8s/selector';
import { formatResource } from '@/lib/kinds/resources';
import { amountIn, podAmount, requestedResources, type Side } from '@/lib/kinds/workloads/template/amounts';
import { containersOf } from '@/lib/kinds/workloads/template/containers';
import { resourceNameOf } from '@/lib/store/kind-names';
import { aboutNextPods, type NextPods } from './next-pods';

/** Sums of fractions of a core are not exact. */
const ROUNDING = 1e-9;

export const quota = aboutNextPods(
  {
    id: 'over-quota',
    title: 'What a quota has no room for',
    summary:
      "A namespace's workloads or objects need more than a ResourceQuota allows, or leave out a value that it requires.",
    help: 'Raise the quota, or ask for less.',
  },
  (db, all, namespace) =>
    db.topology.list(RESOURCE_QUOTA, namespace).flatMap(({ id }) => {
      const spec = new Field(db.topology.body(id)).get('spec');
      const covered = all.filter(({ pod }) => isInScope(new Field(pod).get('spec'), spec));
      return spec.get('hard').keys.flatMap((name) => {
        const entry = { quota: id, name, hard: parseQuantity(spec.get('hard', name).value) ?? Infinity };
        const measure = measureOf(name);
        return measure ? ofPods(entry, covered, measure) : ofObjects(db, entry, namespace);
      });
    }),
);

type Entry = { quota: ObjectId; name: string; hard: number };
type Measure = 'count' | { side: Side; resource: string };

function measureOf(name: string): Measure | undefined {
  if (name === 'pods' || name === 'count/pods') return 'count';
  if (/^(cpu|memory|ephemeral-storage)$/.test(name)) return { side: 'requests', resource: name };
  const [, side, resource] = /^(requests|limits)\.(?!storage$)(.+)/.exec(name) ?? [];
  return resource === undefined ? undefined : { side: side as Side, resource };
}

function ofPods(entry: Entry, all: readonly NextPods[], measure: Measure): Observation[] {
  const specOf = ({ pod }: NextPods): Field => new Field(pod).get('spec');
  const each = (pods: NextPods): number =>
    measure === 'count' ? 1 : podAmount(specOf(pods), measure.side, measure.resource);
  const isUnstated = (pods: NextPods): boolean =>
    measure !== 'count' &&
    /^(cpu|memory)$/.test(measure.resource) &&
    containersOf(specOf(pods)).some(({ field }) => amountIn(field, measure.side, measure.resource) === undefined);
  // A CronJob's pods run only part of the time, so they are not counted.
  const total = all.reduce((sum, pods) => sum + (pods.kindKey === CRON_JOB ? 0 : pods.count * each(pods)), 0);
  return all.flatMap((pods) => {
    const name = nameWithKind(pods.id);
    if (isUnstated(pods))
      return observed(
        entry,
        pods.id,
        `${name} would get no new pods: ${nameWithKind(entry.quota)} requires ${entry.name}, and a container has none`,
      );
    const isOver = total > entry.hard + ROUNDING && each(pods) > 0;
    return isOver ? observed(entry, pods.id, `${name} would not get all its pods: ${shortage(entry, total)}`) : [];
  });
}

function ofObjects(db: ClusterView, entry: Entry, namespace: string): Observation[] {
  const { topology } = db;
  const isStorage = entry.name === 'requests.storage';
  const nameOf = (kind: string): string => {
    const { group } = splitKindKey(kind);
    return `${resourceNameOf(topology, kind)}${group === 'core' ? '' : `.${group}`}`;
  };
  const kind = isStorage
    ? CLAIM
    : [...(db.countsIn(namespace)?.keys() ?? [])].find((each) => nameOf(each) === entry.name.replace(/^count\//, ''));
  const objects = kind === undefined || kind === POD ? [] : topology.list(kind, namespace);
  const sizeOf = (id: ObjectId): number =>
    isStorage ? (amountIn(new Field(topology.body(id)).get('spec'), 'requests', 'storage') ?? 0) : 1;
  const total = objects.reduce((sum, { id }) => sum + sizeOf(id), 0);
  // Quota can refuse only objects that do not exist yet.
  const added = total > entry.hard ? objects.filter(({ applied }) => !applied) : [];
  return added.map(({ id }) => observed(entry, id, `${nameWithKind(id)} would be refused: ${shortage(entry, total)}`));
}

function shortage({ quota: id, name, hard }: Entry, total: number): string {
  const [needed, allowed] = [total, hard].map((amount) => formatResource(name, new Field(amount)));
  return `the namespace would need ${needed ?? ''} of ${name}, and ${nameWithKind(id)} allows ${allowed ?? ''}`;
}

function observed({ quota: id, name }: Entry, object: ObjectId, message: string): Observation {
  return { object, key: `${id} ${name}`, message, related: [id] };
}

function isInScope(spec: Field, quotaSpec: Field): boolean {
  const { activeDeadlineSeconds, priorityClassName } = spec.stringMap;
  const scopes = {
    [requestedResources(spec).some((name) => /^(cpu|memory)$/.test(name)) ? 'NotBestEffort' : 'BestEffort']: '',
    [activeDeadlineSeconds === undefined ? 'NotTerminating' : 'Terminating']: '',
    ...(priorityClassName !== undefined && { PriorityClass: priorityClassName }),
  };
  const selector = [
    ...quotaSpec.get('scopes').strings.map((key) => ({ key, operator: 'Exists', values: [] })),
    ...quotaSpec.itemsAt('scopeSelector', 'matchExpressions').map((each) => ({
      key: each.get('scopeName').string ?? '',
      operator: each.get('operator').string ?? '',
      values: each.get('values').strings,
    })),
  ];
  return matches(selector, scopes);
}
