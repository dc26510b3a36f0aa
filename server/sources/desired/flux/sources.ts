// From a `sourceRef` to the files of its artifact.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { Field } from '@/lib/k8s/field';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Pointer } from '@/server/sources/desired/render/deployer';
import { NotComparable } from '@/server/sources/desired/render/errors';
import { diskTree, filesUnder, mappedTree, type FileTree } from '@/server/sources/desired/render/file-tree';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import { fromRoot } from '@/server/sources/desired/render/paths';
import type { RenderContext } from '@/server/sources/desired/render/rendered';
import { repositoryOf } from '@/server/sources/desired/render/repository-url';
import { withoutIgnored } from './sourceignore';

/** One `copy` of an ArtifactGenerator. Its paths are relative to the roots of the source and the artifact. */
type Copy = { source: ObjectId; from: string; to: string; exclude: string[]; strategy?: string };

const ARTIFACT_GENERATOR = 'source.extensions.fluxcd.io/ArtifactGenerator';
const HOLDS_FILES = ['GitRepository', 'OCIRepository', 'Bucket'];
export const SOURCE_KINDS = [
  ...[...HOLDS_FILES, 'HelmChart'].map((kind) => `source.toolkit.fluxcd.io/${kind}`),
  ARTIFACT_GENERATOR,
];

export function sourceIdOf(reference: Field, home: string): ObjectId {
  const { kind = '', name = '', namespace = home } = reference.stringMap;
  return objectId(`source.toolkit.fluxcd.io/${kind}`, namespace, name);
}

/** Maps a path in an artifact back to paths in its source repositories. */
export function pointersTo(id: ObjectId, path: string, cluster: Cluster): Pointer[] {
  const copies = copiesOf(id, cluster);
  if (copies === undefined) return pointerTo(id, path, cluster);
  return copies.flatMap(({ source, from, to }) => {
    const { base, isGlob } = picomatch.scan(from);
    const target = fromRoot(to, isGlob || !to.endsWith('/') ? '' : posix.basename(base));
    const inner = posix.relative(`/${target}`, `/${path}`);
    if (!inner.startsWith('..')) return pointerTo(source, fromRoot(base, inner), cluster);
    return /^[./]+$/.test(inner) ? pointerTo(source, fromRoot(base), cluster) : [];
  });
}

export function treeOf(id: ObjectId, context: RenderContext): FileTree {
  const copies = context.inputs.ask((cluster) => copiesOf(id, cluster));
  if (copies === undefined) return sourceTree(id, context);
  const files = new Map<string, string>();
  for (const copy of copies) {
    const tree = sourceTree(copy.source, context);
    for (const [from, to] of copiedPaths(tree, copy)) {
      const isPlain = copy.strategy !== 'Extract' && !(copy.strategy === 'Merge' && files.has(to));
      if (!isPlain) throw new NotComparable('its ArtifactGenerator merges or extracts files');
      const file = tree.file(from);
      if (file !== undefined) files.set(to, file);
    }
  }
  return mappedTree(files);
}

function pointerTo(id: ObjectId, path: string, cluster: Cluster): Pointer[] {
  const { kind } = parseId(id);
  if (!HOLDS_FILES.includes(kind)) return [];
  const source = new Field(cluster.get(id));
  const isArtifact = kind !== 'GitRepository';
  const url = isArtifact
    ? source.get('status', 'artifact', 'metadata', 'org.opencontainers.image.source')
    : source.get('spec', 'url');
  const { commit, name, semver, tag, branch: plain } = source.get('spec', 'ref').stringMap;
  const branch = commit ?? name ?? semver ?? tag ?? plain;
  return [{ source: id, repository: url.string && repositoryOf(url.string), isArtifact, path, branch }];
}

function sourceTree(id: ObjectId, { inputs, bounds }: RenderContext): FileTree {
  const root = inputs.ask((cluster) => cluster.rootOf(id));
  if (root === undefined) throw new NotComparable('one of its sources is not this checkout');
  const { ignore, include } = inputs.ask((cluster): JsonObject => {
    const spec = new Field(cluster.get(id)).get('spec');
    return { ignore: spec.get('ignore').string, include: spec.get('include').value };
  });
  const included = new Field(include)
    .items()
    .map((each) => fromRoot(each.get('toPath').string ?? each.get('repository', 'name').string ?? ''));
  const tree = withoutIgnored(diskTree(root, bounds, inputs), new Field(ignore).string);
  return {
    ...tree,
    isFolder(path) {
      if (included.some((folder) => `${path}/`.startsWith(`${folder}/`)))
        throw new NotComparable('its source includes another repository');
      return tree.isFolder(path);
    },
  };
}

function copiesOf(id: ObjectId, cluster: Cluster): Copy[] | undefined {
  const { kind, namespace, name } = parseId(id);
  if (kind !== 'ExternalArtifact') return undefined;
  return cluster
    .list(ARTIFACT_GENERATOR)
    .filter(({ metadata }) => metadata.namespace === namespace)
    .flatMap((generator) => {
      const spec = new Field(generator).get('spec');
      const artifact = spec
        .get('artifacts')
        .items()
        .find((each) => each.get('name').string === name);
      return (artifact?.get('copy').items() ?? []).map((copy): Copy => {
        const [, alias, from = ''] = /^@([^/]*)\/?(.*)$/.exec(copy.get('from').string ?? '') ?? [];
        const reference = spec
          .get('sources')
          .items()
          .find((each) => each.get('alias').string === alias);
        return {
          source: sourceIdOf(reference ?? new Field(undefined), namespace ?? ''),
          from: fromRoot(from),
          to: (copy.get('to').string ?? '').replace(/^@artifact/, ''),
          exclude: copy.get('exclude').strings,
          strategy: copy.get('strategy').string,
        };
      });
    });
}

/** Copies as `cp` would: a glob keeps the path below its fixed prefix, and a folder keeps its name. */
function copiedPaths(tree: FileTree, { from, to, exclude }: Copy): [from: string, to: string][] {
  const { base, isGlob } = picomatch.scan(from);
  const isExcluded = (path: string): boolean =>
    exclude.some((glob) => glob !== '' && picomatch.isMatch(path, glob, { dot: true, basename: !glob.includes('/') }));
  if (!isGlob && !tree.isFolder(from)) {
    return isExcluded(from) ? [] : [[from, fromRoot(to, to.endsWith('/') ? posix.basename(from) : '')]];
  }
  const matches = isGlob ? picomatch(from, { dot: true }) : () => true;
  return filesUnder(tree, base).flatMap((path): [string, string][] => {
    const inner = posix.relative(`/${base}`, `/${path}`);
    const isCopied = matches(path) && !isExcluded(path) && !isExcluded(inner);
    return isCopied ? [[path, fromRoot(to, isGlob ? '' : posix.basename(base), inner)]] : [];
  });
}
