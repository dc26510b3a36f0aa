import type { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { POD, SERVICE } from '@/lib/k8s/kind-keys';
import { equalitySelector } from '@/lib/k8s/selector';
import { counted } from '@/lib/k8s/text';
import { section } from '@/lib/kinds/card-text';
import type { KindDefinition, NamedTarget, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import { named, referenced } from '@/lib/kinds/targets';
import { ENDPOINT_SLICE, ENDPOINTS } from './keys';

const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';

type Endpoint = { addresses: string[]; ready: boolean; targetRef: Field };

function sliceEndpoints(object: Field): Endpoint[] {
  return object.itemsAt('endpoints').map((item) => ({
    addresses: item.get('addresses').strings,
    // The API defines an absent condition as ready.
    ready: item.get('conditions', 'ready').value !== false,
    targetRef: item.get('targetRef'),
  }));
}

function subsetEndpoints(object: Field): Endpoint[] {
  const read = (list: Field, ready: boolean): Endpoint[] =>
    list.items().map((item) => ({ addresses: [item.get('ip').string ?? ''], ready, targetRef: item.get('targetRef') }));
  return object
    .itemsAt('subsets')
    .flatMap((subset) => [...read(subset.get('addresses'), true), ...read(subset.get('notReadyAddresses'), false)]);
}

/** Endpoints lag behind pods, so a pod that no longer exists gets no edge. */
function podsOf(endpoints: Endpoint[], namespace: string | null): NamedTarget[] {
  return endpoints
    .filter(({ targetRef }) => targetRef.get('kind').string === 'Pod')
    .flatMap(({ targetRef, ready }) =>
      referenced(targetRef, POD, namespace, {
        ifPresent: true,
        optional: true,
        note: ready ? undefined : 'not ready',
      }),
    );
}

function endpointList(read: (object: Field) => Endpoint[]): Omit<KindDefinition, 'key'> {
  return {
    category: 'networking',
    namespaced: true,
    role: 'bookkeeping',
    describe: (object) => {
      const all = read(object);
      return `${all.filter(({ ready }) => ready).length}/${counted(all.length, 'endpoint')} ready`;
    },
    facts: (object): Facts => {
      const all = read(object);
      return { ips: all.flatMap(({ addresses }) => addresses), ready: all.some(({ ready }) => ready) || undefined };
    },
    details: (subject, ctx) =>
      section(
        'Endpoints',
        read(ctx.body(subject.id)).map(({ addresses, ready, targetRef }) => ({
          label: addresses.join(', '),
          value: `${targetRef.get('name').string ?? 'No pod'}, ${ready ? 'ready' : 'not ready'}`,
        })),
      ),
  };
}

export const endpointSlice: KindDefinition = {
  ...endpointList(sliceEndpoints),
  key: ENDPOINT_SLICE,
  relationships: [
    {
      type: 'binds',
      to: [SERVICE],
      declaredBy: `the label \`${SERVICE_NAME_LABEL}\``,
      declared: (object, { namespace }) =>
        named(object.get('metadata', 'labels', SERVICE_NAME_LABEL), SERVICE, namespace, { optional: true }),
    },
    {
      type: 'routes',
      to: [POD],
      declaredBy: '`endpoints[].targetRef`',
      declared: (object, { namespace }) => podsOf(sliceEndpoints(object), namespace),
    },
  ],
};

export const endpoints: KindDefinition = {
  ...endpointList(subsetEndpoints),
  key: ENDPOINTS,
  shortNames: ['ep'],
  relationships: [
    {
      type: 'binds',
      to: [SERVICE],
      declaredBy: 'having the same name',
      // Old controllers keep their leader locks in Endpoints that have no Service.
      declared: (object, { namespace }) =>
        named(object.get('metadata', 'name'), SERVICE, namespace, { ifPresent: true, optional: true }),
    },
    {
      type: 'routes',
      to: [POD],
      declaredBy: '`subsets[].addresses[].targetRef`',
      declared: (object, { namespace }) => podsOf(subsetEndpoints(object), namespace),
    },
  ],
};

/** A Service's EndpointSlices, or its Endpoints where there are none, as in a dump of an old cluster. */
export function endpointListsOf({ namespace, name }: Summary, ctx: RuleContext): Summary[] {
  const slices = ctx.list(ENDPOINT_SLICE, namespace, equalitySelector({ [SERVICE_NAME_LABEL]: name }));
  return slices.length > 0 ? slices : [ctx.get(objectId(ENDPOINTS, namespace, name)) ?? []].flat();
}
