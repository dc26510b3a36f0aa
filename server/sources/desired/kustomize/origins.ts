// kustomize reports each object's file, but not each field's. So fields are searched for by value in the build's
// inputs.
import { basename } from 'node:path';
import { hasSelectedMetadata } from '@/lib/analysis/drift/ignored/tool-rules';
import { getOrCreate } from '@/lib/k8s/collections';
import type { Lines, Origin } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { globSource } from '@/lib/k8s/glob';
import type { KubeObject } from '@/lib/k8s/identity';
import { deepEqual, isRecord, type Json } from '@/lib/k8s/json';
import type { Steps } from '@/server/platform/text/line-finder';
import type { FileTree } from '@/server/sources/desired/render/file-tree';
import { below } from '@/server/sources/desired/render/paths';
import {
  DEEPEST_LINE,
  documentsIn,
  embeddedIn,
  entriesOf,
  isLeaf,
  itemsOf,
  joinedByFile,
  leavesOf,
  linesTo,
  partOf,
  textOf,
  valueAt,
  type Written,
} from '@/server/sources/desired/render/written';
import type { KustomizationFiles } from './kustomization-files';

/** A kustomization, or the settings of a Kustomization or an Application, which have the same fields. */
type Layer = { folder: string; written: Written; patches: Patch[] };
type Patch = { document: Written; target: Field };
/** A build may rename an object, so the name in its manifest is kept too. */
type Subject = { built: KubeObject; writtenName: string };

const ITEM_KEYS = ['mountPath', 'name', 'containerPort', 'port'];
const LABEL_MAPS = /^(labels|matchLabels|selector)$/;

export class OriginFinder {
  private readonly documents = new Map<string, Written[]>();
  private readonly layers: Layer[];

  constructor(
    private readonly tree: FileTree,
    private readonly files: KustomizationFiles,
    settings: readonly Written[],
  ) {
    const all = [...settings.map((written) => ({ folder: '', written })), ...files.kustomizations];
    this.layers = all.map(({ folder, written }) => ({ folder, written, patches: this.patchesOf(folder, written) }));
  }

  /**
   * Highest precedence first, and the object's own manifest last. `home` is the file that kustomize reports for the
   * object.
   */
  originsOf(built: KubeObject, home: string | undefined): Origin[] {
    const generators = this.layers.flatMap((layer) => this.generated(built, layer));
    const isGenerated = generators.length > 0 && (home === undefined || !this.files.resources.has(home));
    const base = isGenerated ? undefined : this.manifestOf(built, home);
    const subject = { built, writtenName: nameOf(base?.value) || built.metadata.name };
    const changes = this.layers.flatMap(({ written, patches }) => [
      ...transformed(subject, written),
      ...patches.flatMap((patch) => patched(subject, patch)),
    ]);
    const lines = base && sharedLines(built, base, [], true);
    const last = base && lines !== undefined ? [{ file: base.file, lines }] : generators.slice(-1);
    return [...joinedByFile([...changes, ...generators.slice(0, isGenerated ? -1 : undefined)]), ...last];
  }

  private documentsOf(file: string | undefined): Written[] {
    if (file === undefined) return [];
    return getOrCreate(this.documents, file, () =>
      documentsIn(file).flatMap((each) =>
        /List$/.test(kindOf(each.value)) && !nameOf(each.value) ? itemsOf(each, 'items') : each,
      ),
    );
  }

  private fileAt(folder: string, entry: string | undefined): string | undefined {
    const path = entry === undefined ? undefined : below(folder, entry);
    return path !== undefined && this.files.staged.has(path) ? this.tree.file(path) : undefined;
  }

  /** Among several manifests of the kind, prefers the longest matching name, and then the same namespace. */
  private manifestOf(built: KubeObject, home: string | undefined): Written | undefined {
    const { name, namespace } = built.metadata;
    const rank = ({ value }: Written): number =>
      (name.includes(nameOf(value)) ? 2 * nameOf(value).length : 0) +
      Number(new Field(value).get('metadata', 'namespace').string === namespace);
    return (home === undefined ? [...this.files.resources] : [home])
      .flatMap((file) => this.documentsOf(file))
      .filter(({ value }) => kindOf(value) === built.kind)
      .sort((a, b) => rank(b) - rank(a))[0];
  }

  /** The patch that is applied last comes first. */
  private patchesOf(folder: string, written: Written): Patch[] {
    return ['patchesStrategicMerge', 'patches', 'patchesJson6902']
      .flatMap((list) => itemsOf(written, list))
      .flatMap((entry) => {
        const settings = new Field(entry.value);
        const file = this.fileAt(folder, settings.get('path').string ?? settings.string);
        const inline = settings.string === undefined ? partOf(entry, 'patch') : entry;
        const documents = file === undefined ? embeddedIn(inline) : this.documentsOf(file);
        return documents.map((document) => ({ document, target: settings.get('target') }));
      })
      .reverse();
  }

  /** The lines of a generator's keys, and then the generator's own. */
  private generated(built: KubeObject, { folder, written }: Layer): Origin[] {
    const list = { ConfigMap: 'configMapGenerator', Secret: 'secretGenerator' }[built.kind];
    const nameIn = (entry: Written): string => new Field(entry.value).get('name').string ?? '\0';
    const [generator] = (list === undefined ? [] : itemsOf(written, list))
      .filter((entry) => built.metadata.name.includes(nameIn(entry)))
      .sort((a, b) => nameIn(b).length - nameIn(a).length);
    if (generator === undefined) return [];
    const at = (file: string, key: string, line: number): Origin => ({ file, lines: linesTo(['data', key], line) });
    const keyOf = (pair: string): string => pair.replace(/=.*/s, '').trim();
    const settings = new Field(generator.value);
    return [
      ...itemsOf(generator, 'literals').map((item) =>
        at(item.file, keyOf(new Field(item.value).string ?? ''), item.lineOf([])),
      ),
      ...settings.get('files').strings.flatMap((entry) => {
        const file = this.fileAt(folder, entry.replace(/^[^=]*=/, ''));
        return file === undefined ? [] : at(file, entry.includes('=') ? keyOf(entry) : basename(entry), 1);
      }),
      ...settings.get('envs').strings.flatMap((entry) => {
        const file = this.fileAt(folder, entry);
        return file === undefined
          ? []
          : textOf(file)
              .split('\n')
              .map((pair, index) => at(file, keyOf(pair), index + 1));
      }),
      { file: generator.file, lines: [generator.lineOf([]), {}] },
    ];
  }
}

function nameOf(value: Json | undefined): string {
  return new Field(value).get('metadata', 'name').string ?? '';
}

function kindOf(value: Json | undefined): string {
  return new Field(value).get('kind').string ?? '';
}

function patched(subject: Subject, { document, target }: Patch): Origin[] {
  const { built } = subject;
  const isTarget = target.exists
    ? isSelected(subject, target)
    : kindOf(document.value) === built.kind && isNamed(subject, nameOf(document.value));
  if (!isTarget) return [];
  const all = Array.isArray(document.value)
    ? itemsOf(document)
        .map((operation) => operationLines(built, operation))
        .reverse()
    : [sharedLines(built, document, [], false)];
  return all.flatMap((lines) => (lines === undefined ? [] : { file: document.file, lines }));
}

/** An intermediate layer sees the name with only some of the prefixes and suffixes. */
function isNamed({ built, writtenName }: Subject, name: string): boolean {
  return (
    name === writtenName ||
    name === built.metadata.name ||
    (built.metadata.name.includes(name) && name.includes(writtenName))
  );
}

function isSelected(subject: Subject, target: Field): boolean {
  const { built, writtenName } = subject;
  const matches = (pattern: string | undefined, ...texts: string[]): boolean => {
    try {
      return pattern === undefined || texts.some((text) => new RegExp(`^(?:${pattern})$`).test(text));
    } catch {
      return false;
    }
  };
  const name = target.get('name').string;
  return (
    hasSelectedMetadata(target, new Field(built)) &&
    matches(target.get('kind').string, built.kind) &&
    (matches(name, built.metadata.name, writtenName) || isNamed(subject, name ?? ''))
  );
}

/** One operation of a JSON patch. The item that it appends is found by its value. */
function operationLines(built: KubeObject, operation: Written): Lines | undefined {
  const value = partOf(operation, 'value');
  const steps: (string | number)[] = (new Field(operation.value).get('path').string ?? '')
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const list = valueAt(built, steps.slice(0, -1));
  if (Array.isArray(list)) {
    const index = list.findIndex((item) => isSameItem(item, value.value));
    if (index >= 0 && isLeaf(list)) return linesTo(steps.slice(0, -1), value.lineOf([]));
    if (index >= 0) steps[steps.length - 1] = index;
  }
  const lines = value.value === undefined ? undefined : sharedLines(valueAt(built, steps), value, [], false);
  return lines === undefined ? undefined : linesTo(steps, lines);
}

/**
 * The lines of the fields that a document shares with the built object, keyed by the built object's paths. The object's
 * own manifest is also the fallback for values that something else changed.
 */
function sharedLines(
  built: Json | undefined,
  from: Written,
  steps: Steps,
  isBase: boolean,
  written = from.value,
): Lines | undefined {
  if (isLeaf(built) || steps.length >= DEEPEST_LINE)
    return isBase || deepEqual(built, written) ? from.lineOf(steps) : undefined;
  const children = entriesOf(built).flatMap(([key, value]) => {
    const step = Array.isArray(written) ? indexOfItem(written, value, Number(key)) : key;
    const inner = valueAt(written, [step]);
    const lines = inner === undefined ? undefined : sharedLines(value, from, [...steps, step], isBase, inner);
    return lines === undefined ? [] : [[key, lines] as const];
  });
  return isBase || children.length > 0 ? [from.lineOf(steps), Object.fromEntries(children)] : undefined;
}

function indexOfItem(written: readonly Json[], built: Json | undefined, position: number): number {
  const index = written.findIndex((item) => isSameItem(built, item));
  return index < 0 && keyOfItem(built) === undefined ? position : index;
}

function keyOfItem(item: Json | undefined): string | undefined {
  return isRecord(item) ? ITEM_KEYS.find((key) => key in item) : undefined;
}

function isSameItem(built: Json | undefined, written: Json | undefined): boolean {
  const key = keyOfItem(written);
  return deepEqual(built, written) || (key !== undefined && deepEqual(valueAt(built, [key]), valueAt(written, [key])));
}

/** The entries of `images` and `replicas`, and the common labels and annotations, that set a field. */
function transformed(subject: Subject, layer: Written): Origin[] {
  const [images, replicas] = [itemsOf(layer, 'images'), itemsOf(layer, 'replicas')];
  const labels = [partOf(layer, 'commonLabels'), ...itemsOf(layer, 'labels').map((each) => partOf(each, 'pairs'))];
  const annotations = [partOf(layer, 'commonAnnotations')];
  if (images.length + replicas.length === 0 && [...labels, ...annotations].every(({ value }) => !value)) return [];
  const setterOf = (steps: Steps, value: Json | undefined): Written | undefined => {
    const [parent, key = ''] = steps.slice(-2).map(String);
    if (key === 'image' && typeof value === 'string') return imageSetter(images, value);
    if (steps.join('.') === 'spec.replicas') {
      return replicas.find((entry) => {
        const { name = '', count } = new Field(entry.value).stringMap;
        return Number(count) === value && isNamed(subject, name);
      });
    }
    const maps = parent === 'annotations' ? annotations : LABEL_MAPS.test(parent ?? '') ? labels : [];
    return maps.map((map) => partOf(map, key)).find((entry) => entry.value === value);
  };
  return [...leavesOf(subject.built)].flatMap(([steps, value]) => {
    const setter = setterOf(steps, value);
    return setter ? { file: setter.file, lines: linesTo(steps, setter.lineOf([])) } : [];
  });
}

/** Argo CD gives an image as text: `old=new:tag`. */
function imageSetter(images: readonly Written[], image: string): Written | undefined {
  const repository = image.replace(/(:[^:/@]+)?(@.*)?$/, '');
  return images.find(({ value }) => {
    if (typeof value === 'string')
      return new RegExp(`^${globSource(value.replace(/^[^=]*=/, ''))}($|[:@])`).test(image);
    const { name, newName = name, newTag = '' } = new Field(value).stringMap;
    return newName === repository && image.includes(newTag);
  });
}
