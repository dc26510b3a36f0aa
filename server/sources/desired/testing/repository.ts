// Compares a repository that a test writes with a cluster that it describes, through the real git, kustomize and helm.
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { findBinaries } from '@/lab/binaries/binaries';
import { driftReport, driftSummary } from '@/lib/analysis/drift/report';
import { nameWithKind, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import { unchecked } from '@/lib/views/unchecked';
import { Engine } from '@/server/engine/engine';
import type { DesiredOptions } from '@/server/sources/desired/desired-feed';
import { folderWith } from '@/server/sources/files/testing/folder';
import type { Emit, Source } from '@/server/sources/source';

export const REMOTE = 'https://git.example.com/acme/fleet';

/** A text is written as it is, and objects as YAML documents. */
export type Files = Record<string, string | JsonObject | JsonObject[]>;

export function object(apiVersion: string, kind: string, place: string, body: JsonObject = {}): KubeObject {
  const [name = '', namespace] = place.split('/').reverse();
  const metadata = { name, ...(namespace && { namespace }), ...(body.metadata as JsonObject | undefined) };
  return { apiVersion, kind, ...body, metadata };
}

export const settings = (place: string, data: JsonObject, metadata?: JsonObject) =>
  object('v1', 'ConfigMap', place, { data, metadata });

export const web = (place: string, container: JsonObject, spec?: JsonObject, metadata?: JsonObject) =>
  object('apps/v1', 'Deployment', place, {
    metadata,
    spec: { ...spec, template: { spec: { containers: [{ name: 'app', ...container }] } } },
  });

export const gitRepository = (name = 'fleet', url = REMOTE) =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', `flux-system/${name}`, { spec: { url } });

export const kustomization = (name: string, spec: JsonObject, status?: JsonObject) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `flux-system/${name}`, {
    spec: { sourceRef: { kind: 'GitRepository', name: 'fleet' }, ...spec },
    status,
  });

export const application = (name: string, source: JsonObject, spec?: JsonObject, status?: JsonObject) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: {
      source: { repoURL: REMOTE, ...source },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'shop' },
      ...spec,
    },
    status,
  });

/** The metadata that Flux gives a member of the Kustomization. */
export const byFlux = (name: string, labels?: JsonObject): JsonObject => ({
  labels: {
    'kustomize.toolkit.fluxcd.io/name': name,
    'kustomize.toolkit.fluxcd.io/namespace': 'flux-system',
    ...labels,
  },
});

function yamlOf(content: Files[string]): string {
  return typeof content === 'string'
    ? content
    : [content]
        .flat()
        .map((each) => stringify(each))
        .join('---\n');
}

/** With `remote` null, it is no Git checkout. */
export async function repository(files: Files, remote: string | null = REMOTE) {
  const texts = Object.entries(files).map(([path, content]) => [path, yamlOf(content)] as const);
  const folder = realpathSync(await folderWith(Object.fromEntries(texts)));
  const git = (...args: string[]): string =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder,
      env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' },
      stdio: 'pipe',
    })
      .toString()
      .trim();
  if (remote !== null) {
    for (const args of [['init'], ['remote', 'add', 'origin', remote], ['add', '.'], ['commit', '-m', 'one']])
      git(...args);
  }
  return {
    folder,
    git,
    write: (path: string, content: Files[string]) => writeFile(join(folder, path), yamlOf(content)),
  };
}

export async function toolsPath(): Promise<string> {
  return [dirname((await findBinaries()).kubectl), process.env.PATH].join(delimiter);
}

/** The cluster holds just these objects. `path` is the part of the repository that `--desired` is given. */
export async function compared(
  { folder }: { folder: string },
  live: readonly KubeObject[],
  { path = '', isComplete = true, ...options }: Partial<DesiredOptions> & { path?: string; isComplete?: boolean } = {},
) {
  let emit: Emit = () => undefined;
  const source: Source = {
    info: { type: 'files', name: 'files', location: 'test' },
    now: () => 0,
    run(given) {
      emit = given;
      for (const each of live) emit({ type: 'upsert', object: each });
      if (isComplete) emit({ type: 'coverage', coverage: { kind: EVERY_KIND, namespace: null, status: 'synced' } });
      emit({ type: 'connection', connection: { status: 'connected' } });
      return Promise.resolve();
    },
  };
  const env = { ...process.env, PATH: await toolsPath() };
  const engine = new Engine(source, {
    desired: { paths: [join(folder, path)], defaultNamespace: 'default', env, pollMs: 20, ...options },
  });
  onTestFinished(() => engine.stop());
  await engine.start().firstSync();
  const read = () => engine.read(EVERYTHING);
  const reports = () => driftSummary(read()).drifted.flatMap((id) => driftReport(read(), id) ?? []);
  const relative = (text: string): string => text.replaceAll(`${folder}/`, '');
  return {
    engine,
    read,
    reports,
    apply: (each: KubeObject) => emit({ type: 'upsert', object: each }),
    count: () => driftSummary(read()).compared.file,
    /** Each drifted field, with the file and the text of the line that it points at. */
    drift: () =>
      reports().flatMap(({ id, fields }) =>
        fields.map(({ field, change, location }) => {
          const text = location && readFileSync(location.file, 'utf8').split('\n')[location.line - 1]?.trim();
          return [nameWithKind(id), field ?? change, location ? `<- ${relative(location.file)}: ${text ?? ''}` : []]
            .flat()
            .join(' ');
        }),
      ),
    /** What makes `check` exit 2, and what it only warns of. */
    said: () => {
      const { failures, omissions } = unchecked(read(), [], 'files');
      return { failures: failures.map(relative), warnings: omissions.map(relative) };
    },
  };
}

export const NOTHING = { failures: [], warnings: [] };
