import { createHash } from 'node:crypto';
import { cp, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { apiTime } from '@/lab/api/objects';
import { Cluster, reference } from '@/lab/gitops/cluster';
import type { Repository } from '@/lab/gitops/repository';
import type { Lab } from '@/lab/lab';
import type { Field } from '@/lib/k8s/field';
import type { JsonObject } from '@/lib/k8s/json';
import { FluxObject } from './status';

export const SOURCE_API = 'source.toolkit.fluxcd.io/v1';
const GENERATOR_API = 'source.extensions.fluxcd.io/v1beta1';

/** `folder` is the caller's own copy. `origin` is the commit behind a generated artifact. */
export type Artifact = { revision: string; origin?: string; folder: string };

/** Stands in for source-controller and source-watcher. */
export class Sources {
  private readonly controller: Cluster;
  private readonly watcher: Cluster;

  constructor(
    private readonly lab: Lab,
    private readonly repositories: readonly Repository[],
  ) {
    this.controller = new Cluster(lab.client, 'source-controller');
    this.watcher = new Cluster(lab.client, 'source-watcher');
  }

  /** Brings the source's status up to date. Undefined for a source that would have to be fetched. */
  async fetch(sourceRef: Field, home: string): Promise<Artifact | undefined> {
    const { kind, name = '', namespace = home } = sourceRef.stringMap;
    if (kind === 'GitRepository') return this.fromGit(namespace, name);
    return kind === 'ExternalArtifact' ? this.generated(namespace, name) : undefined;
  }

  private async fromGit(namespace: string, name: string): Promise<Artifact | undefined> {
    const target = reference(SOURCE_API, 'GitRepository', namespace, name);
    if (!(await this.controller.get(target))) return undefined;
    const source = await FluxObject.open(this.controller, target);
    const repository = this.repositories.find(
      ({ url, branch }) => url === source.spec.get('url').string && branch === source.spec.get('ref', 'branch').string,
    );
    if (repository === undefined) {
      await source.report({ Ready: ['False', 'GitOperationFailed', 'The lab fetches no repository.'] });
      return undefined;
    }
    const revision = `${repository.branch}@sha1:${repository.head}`;
    await publish(source, revision);
    return { revision, folder: await repository.export() };
  }

  /** Of an ArtifactGenerator's `copy`, it knows only whole folders: `@ALIAS/FOLDER/**` to `@artifact/FOLDER/`. */
  private async generated(namespace: string, name: string): Promise<Artifact | undefined> {
    for (const each of await this.watcher.list(GENERATOR_API, 'ArtifactGenerator')) {
      const generator = await FluxObject.open(this.watcher, each);
      const recipe = generator.spec
        .get('artifacts')
        .items()
        .find(({ stringMap }) => stringMap.name === name);
      if (generator.namespace !== namespace || recipe === undefined) continue;
      const folder = await mkdtemp(join(this.lab.folder, 'artifact-'));
      let origin: string | undefined;
      for (const { from = '', to = '' } of recipe
        .get('copy')
        .items()
        .map(({ stringMap }) => stringMap)) {
        const [, alias, path = ''] = /^@([^/]+)\/([^*]*)\*\*$/.exec(from) ?? [];
        const sourceRef = generator.spec
          .get('sources')
          .items()
          .find(({ stringMap }) => stringMap.alias === alias);
        const input = sourceRef && (await this.fetch(sourceRef, namespace));
        if (input === undefined) return undefined;
        await cp(join(input.folder, path), join(folder, to.replace('@artifact', '')), { recursive: true });
        origin = input.revision;
      }
      const revision = `latest@${digestOf(`${name} ${origin ?? ''}`)}`;
      const artifact = await this.watcher.apply({
        ...reference(SOURCE_API, 'ExternalArtifact', namespace, name),
        spec: { sourceRef: { apiVersion: GENERATOR_API, kind: each.kind, name: generator.name, namespace } },
      });
      await publish(await FluxObject.open(this.watcher, artifact), revision, {
        metadata: { 'org.opencontainers.image.revision': origin },
      });
      await generator.ready('Succeeded', 'reconciliation succeeded');
      return { revision, origin, folder };
    }
    return undefined;
  }
}

/** Nothing serves the artifact's URL. */
export async function publish(source: FluxObject, revision: string, more: JsonObject = {}): Promise<void> {
  if (source.status.get('artifact', 'revision').string === revision) return;
  const path = `${source.body.kind.toLowerCase()}/${source.namespace}/${source.name}/${revision.replace(/.*:/, '')}.tar.gz`;
  const url = `http://source-controller.flux-system.svc.cluster.local./${path}`;
  const artifact = { revision, digest: digestOf(revision), path, url, lastUpdateTime: apiTime(Date.now()), ...more };
  const message = `stored artifact for revision '${revision}'`;
  await source.ready('Succeeded', message, { artifact }, { ArtifactInStorage: ['True', 'Succeeded', message] });
}

export function digestOf(text: string): string {
  return `sha256:${createHash('sha256').update(text).digest('hex')}`;
}
