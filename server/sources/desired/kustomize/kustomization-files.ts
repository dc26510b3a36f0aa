// Finds the files that a build reads. kustomize would download, or run, some of what a kustomization can name.
import { basename, dirname } from 'node:path';
import { Field } from '@/lib/k8s/field';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import type { FileTree } from '@/server/sources/desired/render/file-tree';
import { below, fromRoot, isWithin } from '@/server/sources/desired/render/paths';
import type { StagedFiles } from '@/server/sources/desired/render/staging';
import { documentIn, documentsIn, type Written } from '@/server/sources/desired/render/written';
import { asKustomization } from './transformers';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** What kustomize takes for a Git repository or a URL, whether or not there is such a folder. */
const REMOTE = /^([a-z][a-z\d+.-]*:\/\/|git::|gh:|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;
const PLUGIN = 'a kustomize plugin is not run';
const REMOTE_BASE = 'a remote base is not fetched';
const CHART = 'the helmCharts of a kustomization are not rendered';
/** A kustomization of plugin configs may have only these fields. Any other could rewrite the paths in those configs. */
const PLAIN_LIST = /^(apiVersion|kind|resources|namePrefix|nameSuffix)$/;

export function isKustomization(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(basename(path));
}

export function kustomizationIn(tree: FileTree, folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => fromRoot(folder, name)).find((path) => tree.file(path) !== undefined);
}

export class KustomizationFiles {
  readonly staged: StagedFiles = new Map();
  /** Highest precedence first: transformers, an overlay, its components from last to first, and then its bases. */
  readonly kustomizations: { folder: string; written: Written }[] = [];
  /** The real paths of the files that hold objects, as opposed to patches and settings. */
  readonly resources = new Set<string>();
  /** Why some objects are missing from the build. */
  readonly leftOut = new Set<string>();
  private readonly visited = new Set<string>();

  /** `isRestricted` keeps each kustomization to the files in its own folder, as `kustomize build` does by default. */
  constructor(
    private readonly tree: FileTree,
    private readonly isRestricted: boolean,
  ) {}

  /** `edit` gives the kustomization that is built in place of the folder's own, which may be missing. */
  add(folder: string, edit?: (own: JsonObject | undefined) => JsonObject, holdsSettings = false): void {
    if (this.visited.has(folder)) return;
    this.visited.add(folder);
    const path = kustomizationIn(this.tree, folder);
    const file = path === undefined ? undefined : this.tree.file(path);
    const written = file === undefined ? undefined : documentIn(file);
    if (written) this.kustomizations.push({ folder, written });
    const own = written && (isRecord(written.value) ? written.value : {});
    const wanted = edit ? edit(own) : own;
    if (wanted === undefined) throw new RenderError(`${folder} holds no kustomization`);
    if (holdsSettings && !Object.keys(wanted).every((key) => PLAIN_LIST.test(key))) throw new NotComparable(PLUGIN);

    const fields = Object.entries(wanted).sort(([a], [b]) => Number(b === 'components') - Number(a === 'components'));
    const kept = Object.fromEntries(fields.map(([key, value]) => [key, this.field(folder, key, value, holdsSettings)]));
    const isChanged = edit !== undefined || fields.some(([key, value]) => kept[key] !== value);
    const staged = file !== undefined && !isChanged ? { file } : { file, text: JSON.stringify(kept, undefined, 2) };
    this.staged.set(path ?? fromRoot(folder, 'kustomization.yaml'), staged);
  }

  /**
   * Stages the files that a field names, and returns the field without what cannot be built. Keys are case-insensitive.
   */
  private field(folder: string, key: string, value: Json | undefined, holdsSettings: boolean): Json | undefined {
    const entries = new Field(value).strings;
    const keeping = (isKept: (entry: string) => boolean): Json | undefined => {
      const kept = entries.filter(isKept);
      return kept.length === entries.length ? value : kept;
    };
    switch (foldedCase(key)) {
      case 'resources':
      case 'bases':
        return keeping((entry) => (holdsSettings ? this.settings(folder, entry, false) : this.resource(folder, entry)));
      case 'components':
        for (const entry of entries.toReversed()) {
          if (!this.resource(folder, entry)) throw new NotComparable('a remote component is not fetched');
        }
        return value;
      case 'generators':
      case 'validators':
        return keeping((entry) => this.settings(folder, entry, true));
      case 'transformers':
        return keeping((entry) => this.settings(folder, entry, false));
      case 'helmcharts':
      case 'helmchartinflationgenerator':
        if (new Field(value).items().length > 0) this.leftOut.add(CHART);
        return undefined;
      case 'crds':
      case 'configurations':
      case 'patchesstrategicmerge':
        for (const entry of entries) if (!isInline(entry)) this.file(folder, entry);
        return value;
      case 'patches':
      case 'patchesjson6902':
      case 'replacements':
      case 'openapi':
      case 'configmapgenerator':
      case 'secretgenerator':
        for (const entry of [value].flat().flatMap(pathsIn)) this.file(folder, entry);
        return value;
      default:
        return value;
    }
  }

  private resource(folder: string, entry: string): boolean {
    if (REMOTE.test(entry)) {
      this.leftOut.add(REMOTE_BASE);
      return false;
    }
    const path = pathOf(folder, entry);
    if (this.tree.isFolder(path)) this.add(path);
    else {
      const file = this.file(folder, entry);
      if (file !== undefined) this.resources.add(file);
    }
    return true;
  }

  /**
   * Stages a generator's or transformer's config. A generator may be left out, since the other objects stay correct.
   */
  private settings(folder: string, entry: string, mayBeLeftOut: boolean): boolean {
    if (!isInline(entry) && !REMOTE.test(entry) && this.tree.isFolder(pathOf(folder, entry))) {
      this.add(pathOf(folder, entry), undefined, true);
      return true;
    }
    const file = isInline(entry) ? undefined : this.file(folder, entry);
    const documents = file === undefined ? documentsIn('', isInline(entry) ? entry : '') : documentsIn(file);
    const isBuiltIn = documents.every(({ value }) => {
      const { apiVersion, kind = '' } = new Field(value).stringMap;
      return apiVersion === 'builtin' && !kind.startsWith('Helm');
    });
    if (!isBuiltIn && !mayBeLeftOut) throw new NotComparable(PLUGIN);
    if (!isBuiltIn) this.leftOut.add(PLUGIN);
    else for (const path of documents.flatMap(({ value }) => pathsIn(value))) this.file(folder, path);
    if (isBuiltIn && file !== undefined) {
      this.kustomizations.unshift(...documents.flatMap(asKustomization).map((written) => ({ folder, written })));
    }
    return isBuiltIn;
  }

  /** A missing file is left for kustomize to report. */
  private file(folder: string, entry: string): string | undefined {
    if (REMOTE.test(entry)) throw new NotComparable('a remote file is not fetched');
    const path = pathOf(folder, entry);
    const file = this.tree.file(path);
    if (file === undefined) return undefined;
    const home = this.isRestricted ? this.tree.file(kustomizationIn(this.tree, folder) ?? path) : undefined;
    if (home !== undefined && !isWithin(file, dirname(home))) {
      throw new RenderError(`${entry} is not in or below the folder of the kustomization that names it`);
    }
    if (!this.staged.has(path)) this.staged.set(path, { file });
    return file;
  }
}

function pathOf(folder: string, entry: string): string {
  const path = below(folder, entry);
  if (path === undefined) throw new RenderError(`${entry} is outside the source`);
  return path;
}

/** Folds case as Go's JSON decoder does, which also maps the long s and the Kelvin sign. */
function foldedCase(key: string): string {
  return key.toUpperCase().toLowerCase();
}

function isInline(entry: string): boolean {
  return /\n|^\s*\{/.test(entry);
}

/** The files that one patch, replacement or generator names. A generator's file may be given as key=path. */
function pathsIn(settings: Json | undefined): string[] {
  return Object.entries(isRecord(settings) ? settings : {}).flatMap(([key, value]) => {
    const texts = [value].flat().filter((each): each is string => typeof each === 'string' && each !== '');
    const name = foldedCase(key);
    if (name === 'files') return texts.map((text) => text.replace(/^[^=]*=/, ''));
    if (name === 'replacements') return [value].flat().flatMap(pathsIn);
    return /^(paths?|envs?|targetfilepath)$/.test(name) ? texts.filter((text) => !isInline(text)) : [];
  });
}
