import type { RequestListener } from 'node:http';
import { ApiError } from '@/lab/api/client';
import { apiTime, type Node, type Pod, type Stored } from '@/lab/api/objects';
import type { Cluster } from '@/lab/node-side/cluster';
import type { Kubelet } from '@/lab/node-side/kubelet/kubelet';
import type { Nodes } from '@/lab/node-side/nodes';
import { errorMessage } from '@/lib/k8s/text';
import { asQuantities, type Usage, usageOf } from './usage';

const API_VERSION = 'metrics.k8s.io/v1beta1';
const PATH = /^\/apis\/metrics\.k8s\.io\/v1beta1(?:\/namespaces\/([\w.-]+))?\/(pods|nodes)(?:\/([\w.-]+))?$/;
const SAMPLE_MS = 15_000;
const SYSTEM_USAGE: Usage = { cpu: 0.08, memory: 900 * 2 ** 20 };
const DISCOVERY = {
  kind: 'APIResourceList',
  apiVersion: 'v1',
  groupVersion: API_VERSION,
  resources: [
    { name: 'nodes', singularName: '', namespaced: false, kind: 'NodeMetrics', verbs: ['get', 'list'] },
    { name: 'pods', singularName: '', namespaced: true, kind: 'PodMetrics', verbs: ['get', 'list'] },
  ],
};

/** The metrics.k8s.io API, as Metrics Server serves it to the API server's aggregator. */
export class MetricsEndpoint {
  constructor(
    private readonly cluster: Cluster,
    private readonly nodes: Nodes,
    private readonly kubelet: Kubelet,
  ) {}

  readonly listener: RequestListener = (request, response) => {
    const reply = (code: number, body: object): void =>
      void response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    this.answer(new URL(request.url ?? '/', 'https://metrics')).then(
      (body) => reply(200, body),
      (error: unknown) => {
        const code = error instanceof ApiError ? error.status : 500;
        const reason = code === 404 ? 'NotFound' : undefined;
        reply(code, {
          kind: 'Status',
          apiVersion: 'v1',
          status: 'Failure',
          code,
          reason,
          message: errorMessage(error),
        });
      },
    );
  };

  private async answer({ pathname, searchParams }: URL): Promise<object> {
    if (pathname === `/apis/${API_VERSION}`) return DISCOVERY;
    const [, namespace, resource, name] = PATH.exec(pathname) ?? [];
    if (resource === undefined) throw new ApiError(404, 'the server could not find the requested resource');
    if (/^(true|1)$/.test(searchParams.get('watch') ?? '')) throw new ApiError(405, 'watch is not supported');

    // The API server does the selecting.
    const query = new URLSearchParams({
      labelSelector: searchParams.get('labelSelector') ?? '',
      fieldSelector: name === undefined ? (searchParams.get('fieldSelector') ?? '') : `metadata.name=${name}`,
    });
    const { client, pods, nodes } = this.cluster;
    const select = async <T>(path: string): Promise<T[]> =>
      (await client.get<{ items: T[] }>(`${path}?${query.toString()}`)).items;
    const at = Math.floor(Date.now() / SAMPLE_MS) * SAMPLE_MS;
    const kind = resource === 'pods' ? 'PodMetrics' : 'NodeMetrics';
    const items =
      resource === 'pods'
        ? (await select<Pod>(pods.pathOf({ namespace }))).flatMap((pod) => this.podMetrics(pod, at))
        : (await select<Node>(nodes.pathOf())).flatMap((node) => this.nodeMetrics(node, at));
    if (name === undefined) return { kind: `${kind}List`, apiVersion: API_VERSION, metadata: {}, items };
    if (items[0]) return { kind, apiVersion: API_VERSION, ...items[0] };
    throw new ApiError(404, `${kind.toLowerCase()}.metrics.k8s.io "${name}" not found`);
  }

  private podMetrics(pod: Pod, at: number): object[] {
    const containers = this.measure(pod, at).map(({ name, usage }) => ({ name, usage: asQuantities(usage) }));
    return containers.length > 0 ? [{ ...sampleOf(pod, at), containers }] : [];
  }

  private nodeMetrics(node: Node, at: number): object[] {
    if (!this.nodes.alive(node.metadata.name)) return [];
    const total = { ...SYSTEM_USAGE };
    const pods = this.cluster.pods.all().filter((pod) => pod.spec.nodeName === node.metadata.name);
    for (const { usage } of pods.flatMap((pod) => this.measure(pod, at))) {
      total.cpu += usage.cpu;
      total.memory += usage.memory;
    }
    return [{ ...sampleOf(node, at), usage: asQuantities(total) }];
  }

  private measure(pod: Pod, at: number): { name: string; usage: Usage }[] {
    const containers = this.kubelet.runOf(pod)?.containers('sidecar', 'main') ?? [];
    return containers
      .filter((container) => container.running)
      .map(({ spec, role }) => ({ name: spec.name, usage: usageOf(pod, spec, role === 'main', at) }));
  }
}

function sampleOf({ metadata: { name, namespace, labels } }: Stored, at: number): object {
  const timestamp = apiTime(at);
  return {
    metadata: { name, namespace, labels, creationTimestamp: timestamp },
    timestamp,
    window: `${SAMPLE_MS / 1000}s`,
  };
}
