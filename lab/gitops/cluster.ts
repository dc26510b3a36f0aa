import { text } from 'node:stream/consumers';
import { tolerate, type ApiClient } from '@/lab/api/client';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, type Json, type JsonObject } from '@/lib/k8s/json';

export type Reference = { apiVersion: string; kind: string; metadata: { name: string; namespace?: string } };
type Resource = { name: string; kind: string; namespaced: boolean };

export function reference(apiVersion: string, kind: string, namespace: string | undefined, name: string): Reference {
  return { apiVersion, kind, metadata: { name, namespace } };
}

export function groupAndVersion({ apiVersion }: Reference): [group: string, version: string] {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  return [group, version];
}

/** A client for objects of any kind, which writes as one field manager. */
export class Cluster {
  private readonly resources = new Map<string, Resource>();

  constructor(
    private readonly client: ApiClient,
    readonly manager: string,
  ) {}

  async get(object: Reference): Promise<KubeObject | undefined> {
    return this.client.get<KubeObject>(await this.pathOf(object)).catch(tolerate(404));
  }

  async read(object: Reference): Promise<KubeObject> {
    return this.client.get<KubeObject>(await this.pathOf(object));
  }

  async list(apiVersion: string, kind: string): Promise<KubeObject[]> {
    const path = await this.collectionOf(reference(apiVersion, kind, undefined, ''));
    return (await this.client.get<{ items: KubeObject[] }>(path)).items;
  }

  async create(object: KubeObject): Promise<KubeObject> {
    return this.client.create(await this.collectionOf(object), object, this.manager);
  }

  async replace(object: KubeObject): Promise<KubeObject> {
    return this.client.replace(await this.pathOf(object), object, this.manager);
  }

  async merge(object: Reference, patch: JsonObject, subresource: '' | '/status' = ''): Promise<KubeObject> {
    return this.client.merge((await this.pathOf(object)) + subresource, patch, this.manager);
  }

  /** A server-side apply that forces conflicts. */
  async apply(object: KubeObject, { isDryRun = false } = {}): Promise<KubeObject> {
    const path = `${await this.pathOf(object)}?force=true&fieldManager=${this.manager}${isDryRun ? '&dryRun=All' : ''}`;
    return this.patch(path, object, 'application/apply-patch+yaml');
  }

  async jsonPatch(object: Reference, operations: Json[]): Promise<KubeObject> {
    return this.patch(await this.pathOf(object), operations, 'application/json-patch+json');
  }

  async delete(object: Reference, propagationPolicy = 'Background'): Promise<void> {
    await this.client.delete(await this.pathOf(object), { propagationPolicy }).catch(tolerate(404));
  }

  /** The object with this namespace, if it needs one and has none. A cluster-scoped object loses its own. */
  async placed(object: KubeObject, namespace?: string): Promise<KubeObject> {
    const { namespace: own = namespace, ...metadata } = object.metadata;
    const { namespaced } = await this.resourceOf(object);
    return { ...object, metadata: namespaced ? { ...metadata, namespace: own } : metadata };
  }

  private async patch(path: string, body: object, contentType: string): Promise<KubeObject> {
    const response = await this.client.open('PATCH', path, { body, contentType, manager: this.manager });
    return JSON.parse(await text(response)) as KubeObject;
  }

  private async pathOf(object: Reference): Promise<string> {
    return `${await this.collectionOf(object)}/${encodeURIComponent(object.metadata.name)}`;
  }

  private async collectionOf(object: Reference): Promise<string> {
    const { name, namespaced } = await this.resourceOf(object);
    const { namespace } = object.metadata;
    return `${rootOf(object)}${namespaced && namespace ? `/namespaces/${namespace}` : ''}/${name}`;
  }

  private async resourceOf(object: Reference): Promise<Resource> {
    const { apiVersion, kind } = object;
    if (!this.resources.has(`${apiVersion} ${kind}`)) {
      const served = await this.client.get<{ resources: Resource[] }>(rootOf(object)).catch(tolerate(404));
      for (const resource of served?.resources ?? []) {
        if (!resource.name.includes('/')) this.resources.set(`${apiVersion} ${resource.kind}`, resource);
      }
    }
    const resource = this.resources.get(`${apiVersion} ${kind}`);
    if (resource === undefined) throw new Error(`The cluster serves no ${kind} in ${apiVersion}.`);
    return resource;
  }
}

function rootOf({ apiVersion }: Reference): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

/** Whether an apply would change the object, given the result of its dry run. */
export function wouldChange(live: KubeObject | undefined, dryRun: KubeObject): boolean {
  const content = ({ metadata: { labels, annotations }, status, ...rest }: KubeObject): JsonObject => ({
    ...rest,
    metadata: { labels: labels ?? {}, annotations: annotations ?? {} },
  });
  return live === undefined || !deepEqual(content(live), content(dryRun));
}
