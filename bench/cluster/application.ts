import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { applied, writtenBy } from './managed-fields';
import { head, hexOf, ownedBy, SEEDED_AT, uidOf } from './metadata';
import { nodeName, pod, podAddress, podSpec, type PodPhase, type PodPlan, type Template } from './pods';
import { serviceObjects } from './services';

export const REPLICAS = 10;
const CONTROLLER = 'kube-controller-manager';

export type ApplicationPlan = {
  namespace: string;
  name: string;
  /** Its place among all of the cluster's applications. */
  index: number;
  nodes: number;
  /** A ConfigMap that it reads besides its own. */
  shared?: string;
  replicas?: number;
  /** What its pods read, in place of its own ConfigMap. */
  sources?: Pick<Template, 'configMaps' | 'secrets'>;
};

/** One revision of a Deployment, with its ReplicaSet, pods, Service, EndpointSlice and ConfigMap. */
export class Application {
  private readonly replicaSetName: string;
  private readonly replicas: number;
  private readonly labels: Record<string, string>;
  private readonly template: Template;
  private readonly hashed: Template;

  constructor(
    private readonly plan: ApplicationPlan,
    private readonly revision = 1,
    private readonly time = SEEDED_AT,
  ) {
    const { name, namespace, shared, sources, replicas = REPLICAS } = plan;
    this.replicas = replicas;
    const hash = hexOf(`${namespace}/${name}/${revision}`, 10);
    this.replicaSetName = `${name}-${hash}`;
    this.labels = { app: name, 'app.kubernetes.io/part-of': namespace };
    this.template = {
      labels: this.labels,
      image: `images.example/${namespace}/${name}:1.${revision}.0`,
      configMaps: shared === undefined ? [name] : [name, shared],
      ...sources,
    };
    this.hashed = { ...this.template, labels: { ...this.labels, 'pod-template-hash': hash } };
  }

  /** All of it, converged. */
  objects(): KubeObject[] {
    const pods = Array.from({ length: this.replicas }, (_, replica) => this.pod(replica, 'ready'));
    return [
      this.deployment(),
      this.replicaSet(),
      ...serviceObjects({ ...this.plan, labels: this.labels }, this.time),
      this.endpointSlice(),
      this.configMap(),
      ...pods,
    ];
  }

  deployment(updated = this.replicas): KubeObject {
    const { namespace, name } = this.plan;
    const condition = { status: 'True', lastUpdateTime: this.time, lastTransitionTime: this.time };
    const progress = updated === this.replicas ? 'NewReplicaSetAvailable' : 'ReplicaSetUpdated';
    const conditions = [
      { type: 'Available', ...condition, reason: 'MinimumReplicasAvailable' },
      { type: 'Progressing', ...condition, reason: progress },
    ];
    const object = {
      ...head('apps/v1', 'Deployment', namespace, name, { labels: this.labels, generation: this.revision }),
      spec: specOf(this.template, this.replicas),
      status: { ...countsOf(this.replicas, this.revision), updatedReplicas: updated, conditions },
    };
    return applied(object, this.time);
  }

  replicaSet(replicas = this.replicas): KubeObject {
    const { namespace, name } = this.plan;
    const metadata = head('apps/v1', 'ReplicaSet', namespace, this.replicaSetName, {
      labels: this.hashed.labels,
      annotations: { 'deployment.kubernetes.io/revision': String(this.revision) },
      ownerReferences: ownedBy('apps/v1', 'Deployment', namespace, name),
      generation: 1,
    });
    const object = { ...metadata, spec: specOf(this.hashed, replicas), status: countsOf(replicas, 1) };
    return writtenBy(object, this.time, CONTROLLER);
  }

  pod(replica: number, phase: PodPhase): KubeObject {
    return pod(this.podPlan(replica), this.hashed, phase, this.time);
  }

  endpointSlice(): KubeObject {
    const { namespace, name } = this.plan;
    const metadata = head('discovery.k8s.io/v1', 'EndpointSlice', namespace, `${name}-${hexOf(name, 5)}`, {
      labels: { ...this.labels, 'kubernetes.io/service-name': name },
      ownerReferences: ownedBy('v1', 'Service', namespace, name),
    });
    const endpoints = Array.from({ length: this.replicas }, (_, replica) => this.podPlan(replica)).map((each) => ({
      addresses: [podAddress(each.index)],
      conditions: { ready: true, serving: true, terminating: false },
      targetRef: { kind: 'Pod', namespace, name: each.name, uid: uidOf('Pod', namespace, each.name) },
      nodeName: nodeName(each.node),
    }));
    const ports = [{ name: 'http', protocol: 'TCP', port: 8080 }];
    return writtenBy({ ...metadata, addressType: 'IPv4', endpoints, ports }, this.time, CONTROLLER);
  }

  private configMap(): KubeObject {
    const { namespace, name } = this.plan;
    const data = { FEATURES: 'search,checkout,recommendations', TIMEOUT: '30s', BUILD: hexOf(name, 40) };
    return applied({ ...head('v1', 'ConfigMap', namespace, name, { labels: this.labels }), data }, this.time);
  }

  private podPlan(replica: number): PodPlan {
    const { namespace, nodes } = this.plan;
    const index = this.plan.index * this.replicas + replica;
    const name = `${this.replicaSetName}-${hexOf(this.replicaSetName, 4)}${replica}`;
    const owner = ownedBy('apps/v1', 'ReplicaSet', namespace, this.replicaSetName);
    return { namespace, name, owner, index, node: index % nodes };
  }
}

export function specOf(template: Template, replicas?: number): JsonObject {
  const { labels } = template;
  return { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec(template) } };
}

function countsOf(replicas: number, observedGeneration: number): JsonObject {
  return { observedGeneration, replicas, readyReplicas: replicas, availableReplicas: replicas };
}
