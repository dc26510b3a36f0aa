import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { applyManifestSets } from '@/conformance/manifest-sets';
import type { Lab } from '@/lab/lab';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';

/** One folder's objects as kubectl parsed them, each with its namespace. */
export type DeclaredSet = { name: string; namespace: string; crds: string[]; objects: KubeObject[] };

export async function applyClientSide(lab: Lab, corpus: string): Promise<DeclaredSet[]> {
  return (await applyManifestSets(lab, corpus)).map(({ folder, namespace, crds = [], paths, objects }) => ({
    name: folder,
    namespace,
    crds: paths.slice(0, crds.length),
    objects: objects.map(
      (object) => JSON.parse(new Field(object).get('metadata', 'annotations', LAST_APPLIED).string ?? '') as KubeObject,
    ),
  }));
}

/** Installs or upgrades the sets. No applier forces conflicts. */
export type Apply = (lab: Lab, sets: readonly DeclaredSet[]) => Promise<void>;

export function withKubectl(...flags: string[]): Apply {
  return async (lab, sets) => {
    await lab.kubectl(['apply', ...flags, '-f', '-'], { input: yamlOf(sets.flatMap(({ objects }) => objects)) });
  };
}

export function withHelm(program: 'helm' | 'helm3'): Apply {
  return async (lab, sets) => {
    // Helm blocks on an APIService that never answers, so the set that has one is installed last.
    const apiServicesIn = ({ objects }: DeclaredSet): KubeObject[] =>
      objects.filter(({ kind }) => kind === 'APIService');
    await lab.kubectl(['delete', '--ignore-not-found', '-f', '-'], { input: yamlOf(sets.flatMap(apiServicesIn)) });
    for (const set of sets.toSorted((a, b) => apiServicesIn(a).length - apiServicesIn(b).length)) {
      await lab[program](['upgrade', '--install', set.name, await chartOf(lab, set), '--namespace', set.namespace]);
    }
  };
}

async function chartOf(lab: Lab, { name, namespace, objects }: DeclaredSet): Promise<string> {
  const chart = join(lab.folder, 'charts', name);
  await mkdir(join(chart, 'templates'), { recursive: true });
  await writeFile(join(chart, 'Chart.yaml'), stringify({ apiVersion: 'v2', name, version: '1.0.0' }));
  // As in most charts, objects in the release's namespace omit `metadata.namespace`.
  const atHome = ({ metadata, ...rest }: KubeObject): KubeObject => ({
    ...rest,
    metadata: { ...metadata, namespace: metadata.namespace === namespace ? undefined : metadata.namespace },
  });
  await writeFile(join(chart, 'objects.yaml'), yamlOf(objects.map(atHome)));
  await writeFile(join(chart, 'templates', 'all.yaml'), '{{ .Files.Get "objects.yaml" }}');
  return chart;
}

export function yamlOf(objects: readonly KubeObject[]): string {
  return objects.map((object) => stringify(object, { version: '1.1', aliasDuplicateObjects: false })).join('---\n');
}

export async function prepare(lab: Lab, sets: readonly DeclaredSet[]): Promise<void> {
  const namespaces = sets
    .filter(({ namespace }) => namespace !== 'kube-system')
    .map(({ namespace }) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }));
  await lab.kubectl(['create', '-f', '-'], { input: yamlOf(namespaces) });
  await lab.kubectl(['apply', '--server-side', ...sets.flatMap(({ crds }) => crds).flatMap((path) => ['-f', path])]);
  await lab.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
}
