import { namespacesNamed } from '@/lib/api/operation';
import { alsoWithBaseline, byNamespace, tenantIds, type Tenant } from '@/lib/api/tenant-check';
import { explain } from '@/lib/learn/explain/explain';
import { CATEGORY_WALKTHROUGHS, STORIES } from '@/lib/learn/registry';
import { LENSES } from '@/lib/views/map/map-view';
import { screenQuerySchema } from '@/lib/views/screen-query';
import { requireInView } from '@/server/http/admission';
import { serverOperation } from '@/server/http/route';
import { screenStream } from '@/server/http/screen-stream';

export const streamOperation = serverOperation({
  name: 'stream',
  summary: 'What a page shows, live: a snapshot, then deltas and coverage',
  input: screenQuerySchema,
  history(params) {
    const view = params.get('view');
    // A walkthrough may find its example in any namespace, and a release may live in any.
    return view === 'learn' || view === 'releases' || params.has('group')
      ? undefined
      : namespacesNamed(params, view === 'timeline' || view === 'frame');
  },
  tenantCheck: { queries: everyScreen },
  answer(context, query) {
    const { cluster, scope, db, past, baseline, signal } = context;
    requireInView(context, query.namespace);
    return screenStream(
      (subscriber) => cluster.views.subscribe(scope, query, subscriber, past && { db, past }, baseline),
      signal,
    );
  },
});

function everyScreen(tenant: Tenant): string[] {
  const { view, section } = screenQuerySchema.shape;
  const [{ name }, places] = [tenant, byNamespace(tenant)];
  const explained = [`core/Namespace/_/${name}`, `apps/Deployment/${name}/${name}-web`].map(explain);
  return [
    ...view.unwrap().options.flatMap((each) => places.flatMap((place) => alsoWithBaseline(`view=${each}&${place}`))),
    ...section.unwrap().options.map((each) => `view=controllers&section=${each}`),
    ...LENSES.flatMap((lens) => places.map((place) => `view=map&lens=${lens}&${place}`)),
    ...places.map((place) => `view=map&group=release&${place}`),
    `view=releases&release=helm.sh/Release/${name}/${name}-chart`,
    ...places.map((place) => `view=hierarchy&kind=all&${place}`),
    ...tenantIds(tenant).map((id) => `view=map&focus=${id}&selected=${id}`),
    ...[...STORIES, ...CATEGORY_WALKTHROUGHS, ...explained].flatMap(({ id, steps }) =>
      steps.map(({ key }) => `view=learn&tour=${id}&step=${key}`),
    ),
  ];
}
