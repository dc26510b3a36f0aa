import type { Identity } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';
import { Field } from '@/lib/k8s/field';
import { apiGroupOf, fullName, parseId, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE, NAMESPACE, SECRET } from '@/lib/k8s/kind-keys';
import type { Graph } from '@/lib/store/graph';
import { asAuthenticated, reviewsBy, type Question } from '@/server/engine/viewers/reviews';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';

/** Throws unless the cluster would let the viewer patch the object. An unlimited viewer has Driftmap's own rights. */
export async function requireRightToPatch(
  api: ClusterClient,
  viewer: Identity | 'unlimited',
  { coverage }: Graph,
  id: ObjectId,
  signal: AbortSignal,
): Promise<void> {
  const { kindKey, namespace, name } = parseId(id);
  // A Helm release is changed by writing its records, whose names differ at each revision.
  const kind = kindKey === HELM_RELEASE ? SECRET : kindKey;
  const question: Question = {
    verb: 'patch',
    group: apiGroupOf(kind),
    // If the kind is not served, its plural is unknown, so require permission on `*` in its group.
    resource: coverage.resourceOf(kind)?.plural ?? '*',
    namespace: namespace ?? (kindKey === NAMESPACE ? name : undefined),
    name: kind === kindKey ? name : undefined,
  };
  const ask = async (): Promise<boolean> =>
    viewer === 'unlimited'
      ? new Field(await api.reviewOwnAccess({ resourceAttributes: question }, { signal })).get('status', 'allowed')
          .isTrue
      : (await reviewsBy(api)(asAuthenticated(viewer), question, signal)).allowed;
  const isAllowed = await ask().catch(() => {
    throw new HttpError(503, 'rights-unknown', `The cluster did not say whether you may patch ${fullName(id)}.`);
  });
  if (isAllowed) return;
  const who = viewer === 'unlimited' ? "Driftmap's credentials do" : `${viewer.user} does`;
  const message = `This needs the right to patch ${fullName(id)}, which ${who} not have.`;
  throw new HttpError(403, 'forbidden', `${message} A finding can also be accepted in driftmap.yaml.`);
}
