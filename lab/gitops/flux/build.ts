// Renders a Kustomization. It shares no code with the renderer behind --desired, which it is there to check.
import { existsSync, readdirSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { reference, type Cluster } from '@/lab/gitops/cluster';
import { KUSTOMIZATION_FILES, parseObjects } from '@/lab/gitops/manifests';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json, JsonObject } from '@/lib/k8s/json';
import { isMarked, type FluxObject } from './status';

export async function build(
  lab: Lab,
  cluster: Cluster,
  kustomization: FluxObject,
  root: string,
): Promise<KubeObject[]> {
  const folder = join(root, kustomization.spec.get('path').string ?? '');
  await editKustomizationFile(folder, kustomization.spec);
  const built = await lab.run(lab.binaries.kustomize, ['build', '--load-restrictor=LoadRestrictionsNone', folder]);
  const variables = await variablesOf(cluster, kustomization);
  return built.split(/^---$/m).flatMap((text) => {
    const objects = parseObjects(text);
    const isLeft = variables.size === 0 || isMarked(objects[0], 'kustomize.toolkit.fluxcd.io/substitute', 'disabled');
    return isLeft ? objects : parseObjects(substitute(text, variables));
  });
}

/** Flux writes its settings into the folder's own kustomization.yaml. It makes no overlay. */
async function editKustomizationFile(folder: string, spec: Field): Promise<void> {
  const file = kustomizationIn(folder);
  const own: JsonObject = file ? (parseObjects(await readFile(file, 'utf8'))[0] ?? {}) : { resources: scan(folder) };
  const both = (key: string): Json[] => [own[key] ?? [], spec.get(key).value ?? []].flat();
  const edited = {
    ...own,
    namespace: spec.get('targetNamespace').string ?? own.namespace,
    namePrefix: spec.get('namePrefix').string ?? own.namePrefix,
    nameSuffix: spec.get('nameSuffix').string ?? own.nameSuffix,
    patches: both('patches'),
    components: both('components'),
    images: [...new Map(both('images').map((image) => [new Field(image).stringMap.name, image])).values()],
  };
  await writeFile(file ?? join(folder, 'kustomization.yaml'), JSON.stringify(edited));
}

function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => join(folder, name)).find(existsSync);
}

function scan(root: string, folder = '.'): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return kustomizationIn(join(root, path)) ? path : scan(root, path);
    return /\.ya?ml$/.test(path) ? path : [];
  });
}

async function variablesOf(cluster: Cluster, { spec, namespace }: FluxObject): Promise<Map<string, string>> {
  const pairs: [string, string][] = [];
  for (const from of spec.get('postBuild', 'substituteFrom').items()) {
    const { kind = '', name = '' } = from.stringMap;
    const holder = await cluster[from.get('optional').isTrue ? 'get' : 'read'](reference('v1', kind, namespace, name));
    for (const [key, value] of Object.entries(new Field(holder?.data).stringMap))
      pairs.push([key, kind === 'Secret' ? Buffer.from(value, 'base64').toString() : value]);
  }
  pairs.push(...Object.entries(spec.get('postBuild', 'substitute').stringMap));
  return new Map(pairs.map(([key, value]) => [key, value.replaceAll('\n', '')]));
}

/** Knows `${NAME}`, `${NAME:=default}`, `${NAME:-default}` and the escape `$$`. */
function substitute(text: string, variables: ReadonlyMap<string, string>): string {
  return text.replace(/\$\$|\$\{(\w+)(?::[=-]([^}]*))?}/g, (_, name?: string, fallback?: string) =>
    name === undefined ? '$' : variables.get(name) || (fallback ?? ''),
  );
}
