// The Applications of an ApplicationSet, for the generators that need nothing but the repository.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { recordsIn } from '@/server/sources/desired/kustomize/edits';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import { NotComparable } from '@/server/sources/desired/render/errors';
import { filesUnder, parentOf, type FileTree } from '@/server/sources/desired/render/file-tree';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { documentIn } from '@/server/sources/desired/render/written';
import { pointerTo, sourcesOf } from './application';
import { matchesGlob } from './directory';
import { filledIn, normalized } from './set-template';

export const APPLICATION_SET = 'argoproj.io/ApplicationSet';

/** `treeOf` takes a `Pointer`'s source, and returns undefined for another repository. */
type Context = { isGoTemplate: boolean; treeOf: (source: string) => FileTree | undefined };

/** The folders that the set's Git generators search and its template deploys, up to the first wildcard or parameter. */
export function pointersOfSet(set: KubeObject): Pointer[] {
  const fixed = (source: Field, path = ''): Pointer => pointerTo(source, path.replace(/[^/]*[*?[{].*/s, ''));
  const searched = (generator: Field): Pointer[] => [
    ...['directories', 'files']
      .flatMap((list) => generator.itemsAt('git', list))
      .filter((entry) => !entry.get('exclude').isTrue)
      .map((entry) => fixed(generator.get('git'), entry.get('path').string)),
    ...['matrix', 'merge'].flatMap((type) => generator.itemsAt(type, 'generators')).flatMap(searched),
  ];
  const spec = new Field(set).get('spec');
  const sources = sourcesOf(spec.get('template', 'spec')).filter((source) => !source.get('chart').exists);
  return [
    ...spec.itemsAt('generators').flatMap(searched),
    ...sources.map((each) => fixed(each, each.get('path').string)),
  ];
}

/** Throws NotComparable for any other generator, and for a template that does more than insert parameters. */
export function generate(set: KubeObject, treeOf: Context['treeOf']): KubeObject[] {
  const spec = new Field(set).get('spec');
  if (spec.get('templatePatch').exists) throw new NotComparable('it has a templatePatch');
  const context = { isGoTemplate: spec.get('goTemplate').isTrue, treeOf };
  const { namespace, name: owner } = set.metadata;
  return spec
    .itemsAt('generators')
    .flatMap((generator) => parametersOf(generator, context))
    .map((parameters): KubeObject => {
      const filled = new Field(filledIn(spec.get('template').value, parameters, context.isGoTemplate));
      const name = filled.get('metadata', 'name').string ?? '';
      const metadata = { name, namespace, ownerReferences: [{ kind: set.kind, name: owner }] };
      return { apiVersion: set.apiVersion, kind: 'Application', metadata, spec: filled.get('spec').value };
    });
}

function parametersOf(generator: Field, context: Context): JsonObject[] {
  const [type = '', ...others] = generator.keys;
  const settings = generator.get(type);
  const overrides =
    settings.get('template', 'spec', 'source').exists || settings.get('template', 'metadata', 'name').exists;
  if (others.length > 0 || overrides || settings.get('elementsYaml').exists)
    throw new NotComparable('a generator has a selector, a template or elementsYaml');
  if (type === 'list') return recordsIn(settings.get('elements'));
  if (type === 'git') return fromGit(settings, context);
  const [first, second] = settings.itemsAt('generators');
  if (type !== 'matrix' || !first || !second) throw new NotComparable(`its ${type} generator is not run`);
  return parametersOf(first, context).flatMap((outer) => {
    // A generator's own `values` use its own parameters, which are not known yet.
    const filled = filledIn(second.value, outer, context.isGoTemplate, 'values');
    return parametersOf(new Field(filled), context).map((inner) => ({ ...inner, ...outer }));
  });
}

function fromGit(settings: Field, { isGoTemplate, treeOf }: Context): JsonObject[] {
  const tree = treeOf(pointerTo(settings, '').source);
  if (tree === undefined) throw new NotComparable('its Git generator reads another repository');
  const globs = (list: string, isExcluded: boolean): string[] =>
    settings
      .itemsAt(list)
      .filter((entry) => entry.get('exclude').isTrue === isExcluded)
      .map((entry) => fromRoot(entry.get('path').string ?? ''));
  const selected = (list: string, find: (tree: FileTree, glob: string) => string[]): string[] => {
    const found = (isExcluded: boolean): Set<string> =>
      new Set(globs(list, isExcluded).flatMap((glob) => find(tree, glob)));
    const excluded = found(true);
    return [...found(false)].filter((path) => !excluded.has(path));
  };
  const withPath = (content: Json | undefined, folder: string, file?: string): JsonObject => {
    const [basename, filename] = [posix.basename(folder), file && posix.basename(file)];
    const names = {
      basename,
      basenameNormalized: normalized(basename),
      filename,
      filenameNormalized: filename && normalized(filename),
    };
    const segments = folder.split('/');
    const path: JsonObject = isGoTemplate
      ? { path: { path: folder, segments, ...names } }
      : Object.fromEntries([
          ['path', folder] as const,
          ...segments.map((segment, index) => [`path[${index}]`, segment] as const),
          ...Object.entries(names).map(([key, name]) => [`path.${key}`, name] as const),
        ]);
    const prefix = settings.get('pathParamPrefix').string;
    const parameters = { ...(isRecord(content) && content), ...(prefix === undefined ? path : { [prefix]: path }) };
    const values = filledIn(settings.get('values').value, parameters, isGoTemplate);
    return values === undefined ? parameters : { ...parameters, values };
  };
  return [
    ...selected('directories', foldersMatching).map((folder) => withPath({}, folder)),
    ...selected('files', filesMatching).flatMap((path) => {
      const file = tree.file(path);
      const contents = file === undefined ? [] : [documentIn(file).value].flat();
      return contents.map((content) => withPath(content, parentOf(path), path));
    }),
  ];
}

/** Here a wildcard stays within one name, and hidden folders are skipped. */
function foldersMatching(tree: FileTree, glob: string): string[] {
  const within = (folders: string[], pattern: string): string[] =>
    folders.flatMap((folder) =>
      tree
        .list(folder)
        .filter(({ name, isFolder }) => isFolder && picomatch.isMatch(name, pattern || '\0'))
        .map(({ name }) => fromRoot(folder, name)),
    );
  return glob.split('/').reduce(within, ['']);
}

function filesMatching(tree: FileTree, glob: string): string[] {
  const { base, isGlob } = picomatch.scan(glob);
  return isGlob ? filesUnder(tree, base).filter((path) => matchesGlob(path, glob)) : [glob];
}
