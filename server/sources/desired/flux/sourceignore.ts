// What Flux leaves out of a source's artifact.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { getOrCreate } from '@/lib/k8s/collections';
import { parentOf, type FileTree } from '@/server/sources/desired/render/file-tree';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { textOf } from '@/server/sources/desired/render/written';

type Rule = { matches: (path: string) => boolean; isKept: boolean };

/** Flux's default exclusions that can hold YAML. They apply only if the repository has no rules of its own. */
const DEFAULTS = `.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml
  codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`.replace(/\s+/g, '\n');

/** `extra` is the source's `spec.ignore`. The last rule that matches decides, even below an excluded folder, unlike in Git. */
export function withoutIgnored(tree: FileTree, extra = ''): FileTree {
  const [given, defaults] = [rulesIn(extra, ''), rulesIn(DEFAULTS, '')];
  const byFolder = new Map<string, Rule[]>();
  const rulesFor = (folder: string): Rule[] =>
    getOrCreate(byFolder, folder, () => {
      const file = tree.file(fromRoot(folder, '.sourceignore'));
      return [...(folder === '' ? [] : rulesFor(parentOf(folder))), ...(file ? rulesIn(textOf(file), folder) : [])];
    });
  const isKept = (path: string): boolean => {
    const rules = [...rulesFor(parentOf(path)), ...given];
    return (rules.length > 0 ? rules : defaults).findLast(({ matches }) => matches(path))?.isKept ?? true;
  };
  return {
    ...tree,
    file: (path) => (isKept(path) ? tree.file(path) : undefined),
    list: (path) => tree.list(path).filter(({ name, isFolder }) => isFolder || isKept(fromRoot(path, name))),
  };
}

function rulesIn(text: string, folder: string): Rule[] {
  return text.split('\n').flatMap((line) => {
    const [, negation, pattern = '', slash] = /^(!?)(.*?)(\/?)$/.exec(line.trimEnd()) ?? [];
    if (pattern === '' || line.startsWith('#')) return [];
    const glob = pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
    const matches = picomatch([`${glob}/**/*`, ...(slash ? [] : [glob])], {
      dot: true,
      nobrace: true,
      noextglob: true,
      nonegate: true,
    });
    return { matches: (path) => matches(posix.relative(`/${folder}`, `/${path}`)), isKept: negation === '!' };
  });
}
