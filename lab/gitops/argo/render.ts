// Renders an Application's source. It shares no code with the renderer behind --desired, which it is there to check.
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KUSTOMIZATION_FILES, parseObjects } from '@/lab/gitops/manifests';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';

export type Rendered = { sourceType: 'Helm' | 'Kustomize' | 'Directory'; objects: KubeObject[] };

/** `root` is a copy of the repository, which this edits. */
export async function render(lab: Lab, application: KubeObject, root: string): Promise<Rendered> {
  const source = new Field(application).get('spec', 'source');
  const folder = join(root, source.get('path').string ?? '');
  const has = (name: string): boolean => existsSync(join(folder, name));
  if (has('Chart.yaml')) return { sourceType: 'Helm', objects: parseObjects(await template(lab, application, folder)) };
  if (KUSTOMIZATION_FILES.some(has))
    return { sourceType: 'Kustomize', objects: parseObjects(await build(lab, source.get('kustomize'), folder)) };
  const names = await readdir(folder, { recursive: source.get('directory', 'recurse').isTrue });
  const files = names.filter((name) => /\.(ya?ml|json)$/.test(name)).sort();
  const texts = await Promise.all(files.map((name) => readFile(join(folder, name), 'utf8')));
  return { sourceType: 'Directory', objects: texts.flatMap(parseObjects) };
}

async function template(lab: Lab, { spec, metadata }: KubeObject, folder: string): Promise<string> {
  const helm = new Field(spec).get('source', 'helm');
  const { gitVersion } = await lab.client.get<{ gitVersion: string }>('/version');
  const inline = helm.get('valuesObject');
  const args = [
    `--name-template=${helm.get('releaseName').string ?? metadata.name}`,
    `--namespace=${new Field(spec).get('destination', 'namespace').string ?? ''}`,
    `--kube-version=${/\d+\.\d+/.exec(gitVersion)?.[0] ?? ''}`,
    ...helm.get('valueFiles').strings.map((name) => `--values=${join(folder, name)}`),
    '--values=-',
    ...helm
      .get('parameters')
      .items()
      .map(
        ({ stringMap: { name = '', value = '', forceString } }) =>
          `--set${forceString === 'true' ? '-string' : ''}=${name}=${value}`,
      ),
  ];
  const input = inline.exists ? JSON.stringify(inline.value) : (helm.get('values').string ?? '');
  return lab.helm3(['template', folder, '--include-crds', ...args], { input });
}

/** Argo CD makes its settings with `kustomize edit`, which works only in the current folder. */
async function build(lab: Lab, settings: Field, folder: string): Promise<string> {
  const { namePrefix, nameSuffix, namespace } = settings.stringMap;
  const pairs = (key: string): string[] => Object.entries(settings.get(key).stringMap).map((pair) => pair.join(':'));
  const replicas = settings
    .get('replicas')
    .items()
    .map(({ stringMap: { name = '', count = '' } }) => `${name}=${count}`);
  const edits: [command: string, values: (string | undefined)[]][] = [
    ['set nameprefix --', [namePrefix]],
    ['set namesuffix --', [nameSuffix]],
    ['set image', settings.get('images').strings],
    ['set replicas', replicas],
    ['add label', pairs('commonLabels')],
    ['add annotation', pairs('commonAnnotations')],
    ['set namespace --', [namespace]],
  ];
  for (const [command, values] of edits) {
    const args = values.filter((value) => value !== undefined);
    if (args.length > 0)
      await lab.run(lab.binaries.kustomize, ['edit', ...command.split(' '), ...args], { cwd: folder });
  }
  return lab.run(lab.binaries.kustomize, ['build', folder]);
}
