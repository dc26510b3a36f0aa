// From an Application's `helm` settings to the arguments of `helm template`.
import picomatch from 'picomatch';
import { Field } from '@/lib/k8s/field';
import type { Json } from '@/lib/k8s/json';
import type { ChartRequest } from '@/server/sources/desired/helm/template';
import { valuesIn } from '@/server/sources/desired/helm/values';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import { filesUnder, type FileTree } from '@/server/sources/desired/render/file-tree';
import { below, fromRoot } from '@/server/sources/desired/render/paths';
import { embeddedIn, itemsOf, partOf, type Written } from '@/server/sources/desired/render/written';

export type HelmSource = {
  tree: FileTree;
  folder: string;
  settings: Field;
  /** Where the repository declares the settings, highest precedence first. */
  written: Written[];
  /** The tree of the source that has this `ref`. Undefined if none has. */
  referenced(ref: string): FileTree | undefined;
  expand(text: string): string;
};

export function chartRequest(source: HelmSource, name: string, destination: string): ChartRequest {
  const { tree, folder, settings, written } = source;
  const mayLack = settings.get('ignoreMissingValueFiles').isTrue;
  const apiVersions = settings.get('apiVersions').strings;
  return {
    tree,
    folder,
    release: settings.get('releaseName').string ?? name,
    namespace: settings.get('namespace').string ?? destination,
    valueFiles: settings.get('valueFiles').strings.flatMap((entry) => filesAt(entry, source, mayLack)),
    values: valuesIn(settings.get('valuesObject').value ?? settings.get('values').value),
    parameters: settings
      .get('parameters')
      .items()
      .map((parameter) => {
        const { name: key = '', value = '' } = parameter.stringMap;
        return [
          parameter.get('forceString').isTrue ? '--set-string' : '--set',
          `${key}=${escaped(source.expand(value))}`,
        ];
      }),
    fileParameters: settings
      .get('fileParameters')
      .items()
      .flatMap(({ stringMap: { name: key = '', path = '' } }) =>
        filesAt(path, source, false).map((file) => ({ name: key, file })),
      ),
    written: written.flatMap((each) => [
      ...itemsOf(each, 'parameters').map(asValues),
      partOf(each, 'valuesObject'),
      ...embeddedIn(partOf(each, 'values')),
    ]),
    kubeVersion: settings.get('kubeVersion').string,
    apiVersions: apiVersions.length > 0 ? apiVersions : undefined,
    isInstalledByHelm: false,
    includesCrds: !settings.get('skipCrds').isTrue,
  };
}

/**
 * A path is relative to the chart. With a leading slash it is relative to the repository, and after `$ref` to that
 * source.
 */
function filesAt(entry: string, source: HelmSource, mayLack: boolean): string[] {
  if (/^[a-z][\w+.-]*:\/\//i.test(entry)) throw new NotComparable('a remote values file is not fetched');
  const [, ref, rest = ''] = /^\$([\w-]+)(\/.*)$/.exec(entry) ?? [];
  const referenced = ref === undefined ? undefined : source.referenced(ref);
  const tree = referenced ?? source.tree;
  const given = source.expand(referenced ? rest : entry);
  const path = given.startsWith('/') ? fromRoot(given) : below(source.folder, given);
  if (path === undefined) throw new RenderError(`${entry} is outside the repository`);
  const { base, isGlob } = picomatch.scan(path);
  const paths = isGlob ? filesUnder(tree, base).filter((each) => picomatch.isMatch(each, path)) : [path];
  const files = paths.flatMap((each) => tree.file(each) ?? []);
  if (files.length === 0 && !mayLack) throw new RenderError(`${entry} is not in the checkout`);
  return files;
}

/** Escapes commas for `--set`, unless the value is a list in braces. */
function escaped(value: string): string {
  return /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
}

/** Converts a `--set` parameter to the values that it sets. */
function asValues(parameter: Written): Written {
  const { name = '', value = '' } = new Field(parameter.value).stringMap;
  const values = name.split('.').reduceRight<Json>((inner, key) => ({ [key]: inner }), value);
  return { file: parameter.file, value: values, lineOf: () => parameter.lineOf(['value']) };
}
