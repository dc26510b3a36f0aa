import { apiTime } from '@/lab/api/objects';
import type { Cluster, Reference } from '@/lab/gitops/cluster';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';

const FINALIZER = 'finalizers.fluxcd.io';

/** By type. Null removes the condition. */
type Conditions = Record<string, [status: 'True' | 'False' | 'Unknown', reason: string, message: string] | null>;

/** One of Flux's own objects during a reconciliation, with the writes that all of its controllers make to theirs. */
export class FluxObject {
  private constructor(
    private readonly cluster: Cluster,
    public body: KubeObject,
  ) {}

  /** Reads the object, and gives it the finalizer if it is new. */
  static async open(cluster: Cluster, object: Reference): Promise<FluxObject> {
    const opened = new FluxObject(cluster, await cluster.read(object));
    if (!opened.isDeleted && !opened.finalizers.includes(FINALIZER))
      await opened.setFinalizers([...opened.finalizers, FINALIZER]);
    return opened;
  }

  get name(): string {
    return this.body.metadata.name;
  }

  get namespace(): string {
    return this.body.metadata.namespace ?? '';
  }

  get spec(): Field {
    return new Field(this.body.spec);
  }

  get status(): Field {
    return new Field(this.body.status);
  }

  get isDeleted(): boolean {
    return this.body.metadata.deletionTimestamp !== undefined;
  }

  async report(changed: Conditions, fields: JsonObject = {}): Promise<void> {
    const before = this.status.get('conditions').items();
    const kept = before.filter((each) => !((each.stringMap.type ?? '') in changed)).map(({ value }) => value ?? null);
    const set = Object.entries(changed).flatMap(([type, condition]) => {
      if (condition === null) return [];
      const [status, reason, message] = condition;
      const same = before.find(({ stringMap }) => stringMap.type === type && stringMap.status === status);
      const lastTransitionTime = same?.stringMap.lastTransitionTime ?? apiTime(Date.now());
      return { type, status, reason, message, lastTransitionTime, observedGeneration: this.body.metadata.generation };
    });
    this.body = await this.cluster.merge(
      this.body,
      { status: { ...fields, conditions: [...set, ...kept] } },
      '/status',
    );
  }

  /** The last write of a reconciliation that succeeded. */
  ready(reason: string, message: string, fields: JsonObject = {}, others: Conditions = {}): Promise<void> {
    return this.report(
      { Ready: ['True', reason, message], Reconciling: null, Stalled: null, ...others },
      { ...fields, observedGeneration: this.body.metadata.generation },
    );
  }

  removeFinalizer(): Promise<void> {
    return this.setFinalizers(this.finalizers.filter((name) => name !== FINALIZER));
  }

  private get finalizers(): string[] {
    return new Field(this.body.metadata.finalizers).strings;
  }

  private async setFinalizers(finalizers: string[]): Promise<void> {
    this.body = await this.cluster.merge(this.body, { metadata: { finalizers } });
  }
}

export function isReady(object: KubeObject | undefined): boolean {
  const conditions = new Field(object).get('status', 'conditions').items();
  return conditions.some(({ stringMap }) => stringMap.type === 'Ready' && stringMap.status === 'True');
}

/** Flux reads a setting from a label or an annotation. */
export function isMarked(object: KubeObject | undefined, key: string, value: string): boolean {
  const metadata = new Field(object?.metadata);
  return ['labels', 'annotations'].some((section) => metadata.get(section, key).string?.toLowerCase() === value);
}
