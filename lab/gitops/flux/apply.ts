// How kustomize-controller writes and deletes the members of a Kustomization.
import { wouldChange, type Cluster, type Reference } from '@/lab/gitops/cluster';
import { isDefinition, merged } from '@/lab/gitops/manifests';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { isMarked } from './status';

const GROUP = 'kustomize.toolkit.fluxcd.io';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

type Entry = { manager: string; operation: string; subresource?: string; fieldsV1?: Json };

export function ownerLabels({ name, namespace }: { name: string; namespace: string }): Record<string, string> {
  return { [`${GROUP}/name`]: name, [`${GROUP}/namespace`]: namespace };
}

/** Each stage is tried as a dry run, so that one invalid object keeps the whole stage from being applied. */
export async function applyInStages(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  for (const stage of [objects.filter(isDefinition), objects.filter((object) => !isDefinition(object))]) {
    const changed: KubeObject[] = [];
    for (const object of stage.map(withoutStringData)) {
      const live = await cluster.get(object);
      if (isLeftAlone(object) || isLeftAlone(live) || (live && isMarked(object, `${GROUP}/ssa`, 'ifnotpresent')))
        continue;
      const dryRun = await cluster.apply(object, { isDryRun: true });
      const isMerged = [object, live].some((each) => isMarked(each, `${GROUP}/ssa`, 'merge'));
      const isTakenOver = live !== undefined && !isMerged && (await takeOver(cluster, live));
      if (isTakenOver || wouldChange(live, dryRun)) changed.push(object);
    }
    for (const object of changed) await cluster.apply(object);
  }
}

/** Only what still has both of the Kustomization's labels is deleted. */
export async function prune(
  cluster: Cluster,
  members: readonly Reference[],
  labels: Record<string, string>,
): Promise<void> {
  for (const member of members) {
    const live = await cluster.get(member);
    const own = new Field(live?.metadata.labels).stringMap;
    const isOwned = Object.entries(labels).every(([key, value]) => own[key] === value);
    if (isOwned && !isLeftAlone(live) && !isMarked(live, `${GROUP}/prune`, 'disabled')) await cluster.delete(member);
  }
}

function isLeftAlone(object: KubeObject | undefined): boolean {
  return isMarked(object, `${GROUP}/reconcile`, 'disabled') || isMarked(object, `${GROUP}/ssa`, 'ignore');
}

function withoutStringData(object: KubeObject): KubeObject {
  const { stringData, ...rest } = object;
  if (object.kind !== 'Secret' || stringData === undefined) return object;
  const data = new Field(object.data).stringMap;
  for (const [key, value] of Object.entries(new Field(stringData).stringMap))
    data[key] = Buffer.from(value).toString('base64');
  return { ...rest, data };
}

/** Makes kubectl's fields the controller's own, so that the next apply removes those that the source lacks. */
async function takeOver(cluster: Cluster, live: KubeObject): Promise<boolean> {
  const entries = (live.metadata.managedFields ?? []) as Entry[];
  const own = entries.find(({ manager, operation }) => manager === cluster.manager && operation === 'Apply');
  const taken = entries.filter(
    (entry) =>
      entry !== own &&
      !entry.subresource &&
      ['kubectl', 'before-first-apply', cluster.manager].some((prefix) => entry.manager.startsWith(prefix)),
  );
  const [first] = taken;
  if (first === undefined) return false;
  const fieldsV1 = taken.map((entry) => entry.fieldsV1).reduce(merged, own?.fieldsV1);
  const managedFields = [
    ...entries.filter((entry) => entry !== own && !taken.includes(entry)),
    { ...(own ?? first), manager: cluster.manager, operation: 'Apply', fieldsV1 },
  ];
  await cluster.merge(live, { metadata: { managedFields, annotations: { [LAST_APPLIED]: null } } });
  return true;
}
