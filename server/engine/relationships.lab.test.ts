import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Lab } from '@/lab/lab';
import { installShop } from '@/lab/shop/shop';
import { sharedLab } from '@/lab/testing/shared-lab';
import { parseId } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { Engine } from './engine';

let lab: Lab;
let engine: Engine;

beforeAll(async () => {
  lab = await sharedLab('cluster');
  await installShop(lab);
  const source = await openCluster({ kubeconfig: lab.kubeconfig, namespaces: [] });
  if (source === undefined) throw new Error('The lab has no kubeconfig.');
  engine = new Engine(source).start();
  expect(await engine.firstSync()).toBeUndefined();
});

afterAll(() => engine.stop());

function everything() {
  const db = engine.read(EVERYTHING);
  return db.topology
    .everythingIn(null)
    .map(({ id }) => ({ ...db.node(id), findings: db.findingsOf(id), edges: db.outgoing(id) }));
}

it('finds the healthy shop quiet, with objects in all seven categories', async () => {
  const alarms = () =>
    everything().flatMap(({ id, state, reason, findings }) => [
      ...(['converged', 'static', 'suspended'].includes(state) ? [] : [`${id} is ${state}: ${reason}`]),
      ...findings.filter(({ severity }) => severity !== 'info').map(({ message }) => message),
    ]);
  await expect.poll(alarms, { interval: 500 }).toEqual([]);
  expect(new Set(everything().map(({ category }) => category))).toEqual(new Set(CATEGORIES));
});

it('gives each of its objects a summary', () => {
  const bare = everything().filter(({ summary }) => !summary);
  expect(bare.map(({ id }) => id)).toEqual([]);
});

type Slice = {
  metadata: { namespace: string; labels: Record<string, string> };
  endpoints: { targetRef?: { name: string }; conditions: { ready?: boolean } }[] | null;
};

/** "namespace/service pod ready", as kubectl reads the EndpointSlices. */
async function endpointsInSlices() {
  const { items } = JSON.parse(await lab.kubectl(['get', 'endpointslices', '-A', '-o', 'json'])) as { items: Slice[] };
  return items
    .flatMap(({ metadata: { namespace, labels }, endpoints }) =>
      (endpoints ?? []).flatMap(({ targetRef, conditions }) =>
        targetRef
          ? [
              `${namespace}/${labels['kubernetes.io/service-name']} ${targetRef.name} ${conditions.ready ? 'ready' : 'unready'}`,
            ]
          : [],
      ),
    )
    .sort();
}

/** The same from the edges, where a pod that has no address stands as "none". */
function endpointsInEdges() {
  const { topology } = engine.read(EVERYTHING);
  return everything()
    .flatMap(({ edges }) => edges.filter(({ type }) => type === 'selects'))
    .map(({ from, to }) => {
      const { ips, ready } = topology.get(to)?.facts ?? {};
      const standing = !ips?.length ? 'none' : ready ? 'ready' : 'unready';
      return `${parseId(from).namespace}/${parseId(from).name} ${parseId(to).name} ${standing}`;
    })
    .sort();
}

it('joins Services to the pods that their EndpointSlices list', async () => {
  const pod = (name: string, spec = {}, annotations = {}, labels: object = { app: 'web', tier: 'front' }) => ({
    kind: 'Pod',
    metadata: { name, labels, annotations },
    spec: { containers: [{ name: 'app', image: 'nginx:1.29' }], ...spec },
  });
  const service = (name: string, spec: object) => ({
    kind: 'Service',
    metadata: { name },
    spec: { ports: [{ port: 80 }], ...spec },
  });
  const apply = (...objects: object[]) =>
    lab.apply(
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects.map((each) => ({ apiVersion: 'v1', ...each })) }),
    );
  const selector = { app: 'web', tier: 'front' };
  const probed = { name: 'app', image: 'nginx:1.29', readinessProbe: { tcpSocket: { port: 80 } } };
  // This one ends first. The controller does not notice the end of a pod that was not ready, and leaves it listed.
  await apply(pod('finished', { restartPolicy: 'Never' }, { 'lab.driftmap/run-seconds': '1' }));
  await expect.poll(() => lab.kubectl(['get', 'pod', 'finished', '-o', 'jsonpath={.status.phase}'])).toBe('Succeeded');
  await apply(
    pod('up'),
    pod('unready', { containers: [probed] }, { 'lab.driftmap/fault': 'readiness' }),
    pod('unscheduled', { nodeSelector: { disk: 'none' } }),
    pod('stranger', {}, {}, { app: 'web' }),
    service('plain', { selector }),
    service('headless', { selector, clusterIP: 'None' }),
    service('manual', {}),
    service('empty', {}),
  );
  const address = () => lab.kubectl(['get', 'pod', 'stranger', '-o', 'jsonpath={.status.podIP}']);
  await expect.poll(address).not.toBe('');
  // The real mirroring controller makes the slice of a Service with no selector.
  const addresses = [{ ip: await address(), targetRef: { kind: 'Pod', name: 'stranger', namespace: 'default' } }];
  await apply({ kind: 'Endpoints', metadata: { name: 'manual' }, subsets: [{ addresses, ports: [{ port: 80 }] }] });

  const pods = ['unready unready', 'unscheduled none', 'up ready'];
  await expect
    .poll(() => endpointsInEdges().filter((line) => line.startsWith('default/')))
    .toEqual([
      ...pods.map((each) => `default/headless ${each}`),
      'default/manual stranger ready',
      ...pods.map((each) => `default/plain ${each}`),
    ]);
  const expected = endpointsInEdges().filter((line) => !line.endsWith(' none'));
  expect(expected.filter((line) => line.startsWith('shop/')).length).toBeGreaterThan(5);
  await expect.poll(endpointsInSlices, { interval: 500 }).toEqual(expected);
});
