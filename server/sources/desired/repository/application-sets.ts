import { groupBy } from '@/lib/k8s/collections';
import { idOf, isOfKind, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION } from '@/lib/k8s/kind-keys';
import { APPLICATION_SET, generate, pointersOfSet } from '@/server/sources/desired/argo/application-set';
import { attempt } from '@/server/sources/desired/render/errors';
import { diskTree } from '@/server/sources/desired/render/file-tree';
import { matchSources } from './match-sources';
import { generatorOf } from './releases';
import { clusterWith, type Session } from './session';

/** For each ApplicationSet among the objects: its live Applications, else those that it generates, else undefined. */
export async function applicationsOfSets(
  objects: readonly KubeObject[],
  session: Session,
): Promise<Map<ObjectId, KubeObject[] | undefined>> {
  const sets = objects.filter(isApplicationSet);
  const live = groupBy(sets.length > 0 ? session.live.list(ARGO_APPLICATION) : [], generatorOf);
  const applications = new Map<ObjectId, KubeObject[] | undefined>();
  for (const set of sets) applications.set(idOf(set), live.get(idOf(set)) ?? (await generated(set, session)));
  return applications;
}

export function isApplicationSet(object: KubeObject): boolean {
  return isOfKind(idOf(object), APPLICATION_SET);
}

function generated(set: KubeObject, session: Session): Promise<KubeObject[] | undefined> {
  const claims = pointersOfSet(set).map((pointer) => ({ ...pointer, isOwn: true }));
  const matches = matchSources(claims, session);
  return session.cache.get(JSON.stringify([set, [...matches]]), clusterWith(session.live), (inputs) =>
    attempt(() =>
      generate(set, (source) => {
        const root = matches.get(source)?.root;
        return root === undefined ? undefined : diskTree(root, session.bounds, inputs);
      }).map((application) => session.redactor.object(application)),
    ),
  );
}
