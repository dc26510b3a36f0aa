import { Declarations } from '@/lib/analysis/drift/declarations';
import { candidateIdsOf, resolvedId } from '@/lib/analysis/releases/candidate-ids';
import { HttpError, known } from '@/lib/api/http-error';
import { previewBodySchema, previewQuerySchema } from '@/lib/api/preview-request';
import { tenantIds } from '@/lib/api/tenant-check';
import { fullName, idOf, isNamespaceName, isOfKind } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { minorOf } from '@/lib/k8s/removed-apis';
import { preview } from '@/lib/views/preview/preview';
import { unreadDesired, type Manifest } from '@/lib/views/preview/proposal';
import { serverOperation, type RouteContext } from '@/server/http/route';
import { clusterScopedKinds, placed } from '@/server/sources/files/kind-scopes';
import { readManifests } from '@/server/sources/files/manifests';

/** Bounded, since a preview blocks the cluster's worker. */
const MOST_MANIFESTS = 1000;

export const previewOperation = serverOperation({
  name: 'preview',
  summary: 'What a change would break. Nothing is sent to the cluster, and nothing is stored',
  input: previewQuerySchema,
  write: { method: 'post', path: 'preview', status: 200, body: previewBodySchema },
  history: 'none',
  needsObjects: true,
  tenantCheck: {
    queries: (tenant) => [
      ...tenantIds(tenant).map((id) => `delete=${id}`),
      'drain=core/Node/_/node-1',
      'desired=true&upgradeTo=1.40',
    ],
  },
  answer(context, { namespace, desired = false, delete: deleted, drain, upgradeTo = '' }) {
    const { db, body = {}, params, cluster, scope } = context;
    const parsed = previewBodySchema.safeParse(body);
    if (!parsed.success)
      throw new HttpError(400, 'bad-body', 'Send JSON such as {"manifests": "kind: …"}, or no body.');
    if (params.get('at'))
      throw new HttpError(400, 'bad-query', 'A preview is of the present, so "at" cannot be given.');
    const { manifests = '' } = parsed.data;
    if (desired && db.topology.graph.index(Declarations).desired.problems === undefined)
      throw new HttpError(
        404,
        'no-desired',
        'There is no working tree to preview.',
        'Start Driftmap with --desired PATH.',
      );
    for (const id of deleted) known(id, db.topology.get(id) ?? db.implied(id));
    for (const id of drain) known(id, isOfKind(id, NODE) ? db.topology.get(id) : undefined);
    const unread = desired ? unreadDesired(db) : [];
    const proposal = {
      manifests: pasted(context, manifests, namespace),
      desired,
      delete: deleted,
      drain,
      upgradeTo: minorOf(upgradeTo),
    };
    const result = preview((now) => cluster.engine.read(scope, now), proposal);
    return { ...result, ...(unread.length > 0 && { unchecked: unread }) };
  },
});

function pasted({ db: { topology }, cluster }: RouteContext, text: string, namespace: string): Manifest[] {
  if (text.trim() === '') return [];
  const refuse = (message: string): HttpError => new HttpError(400, 'bad-manifests', message);
  if (!isNamespaceName(namespace)) throw refuse(`${JSON.stringify(namespace)} is no name of a namespace.`);
  const { catalog } = topology.graph;
  const { manifests, problems } = readManifests({ path: 'The text', named: true, content: Buffer.from(text) }, catalog);
  if (problems[0]) throw refuse(problems[0].message);
  if (manifests.length === 0) throw refuse('The text holds no Kubernetes object.');
  if (manifests.length > MOST_MANIFESTS)
    throw refuse(`The text holds over ${MOST_MANIFESTS} objects. Use "driftmap preview -f".`);
  const clusterScoped = clusterScopedKinds(
    manifests.map(({ object }) => object),
    catalog,
  );
  return manifests.map((manifest) => {
    const object = cluster.engine.redactor.object(placed(manifest.object, clusterScoped, namespace));
    const id = resolvedId(candidateIdsOf(object, catalog), topology) ?? idOf(object);
    // The refusal is the same whether or not the object exists.
    if (!topology.allows(id))
      throw new HttpError(403, 'outside-view', `You may not list ${fullName(id)}, so it cannot be previewed.`);
    return { id, object };
  });
}
