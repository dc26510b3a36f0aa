// Turns the output of kustomize or Helm into redacted declarations.
import { digestsOf } from '@/lib/analysis/drift/secret-values';
import { unique } from '@/lib/k8s/collections';
import type { DesiredObject, DesiredProblem, Lines, Origin } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, isOfKind, kindKeyOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';
import { EVENT } from '@/lib/k8s/kind-keys';
import type { UnknownCause } from '@/lib/k8s/unknown-value';
import { KindCatalog } from '@/lib/kinds/catalog';
import type { Steps } from '@/server/platform/text/line-finder';
import { clusterScopedKinds, placed } from '@/server/sources/files/kind-scopes';
import { readManifests, type FileContent, type Manifest } from '@/server/sources/files/manifests';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Bounds } from './file-tree';
import type { Inputs } from './inputs';
import { causeIn, withUnknownValues, type Revealed } from './placeholders';
import type { ProgramOptions } from './run-program';
import { DEEPEST_LINE, entriesOf, valueAt } from './written';

/** `readSecret` gives a live Secret's values, where the source has them. They must not outlast the render. */
export type RenderContext = {
  inputs: Inputs;
  bounds: Bounds;
  redactor: Redactor;
  program: ProgramOptions;
  readSecret: (id: ObjectId) => Promise<Record<string, string> | undefined>;
};

/** An object that is not redacted yet. Its files are real paths on disk. */
export type RawObject = {
  object: KubeObject;
  /** The manifest, or else the kustomization or the Chart.yaml. */
  file: string;
  lineOf?: Manifest['lineOf'];
  origins?: Origin[];
  /** The object's input files, starting with the one that holds the object. */
  inputs: string[];
  usesLookup?: boolean;
  /** The fields that a variable has changed. */
  substituted?: Steps[];
  /** The object with the real values of the `secrets` in place of their placeholders. */
  revealed?: { object: KubeObject; secrets: ObjectId[] };
};

/** `reason` continues "It could not be compared in full: …". */
export type LeftOut = { reason: string; level: NonNullable<DesiredProblem['level']> };
/** `namespace` is the default for objects that name none. */
export type RawOutput = { objects: RawObject[]; leftOut: LeftOut[]; problems?: DesiredProblem[]; namespace?: string };
export type RenderedObject = { desired: DesiredObject; inputs: string[] };
export type Rendered = { objects: RenderedObject[]; leftOut: LeftOut[]; problems: DesiredProblem[] };

const CATALOG = new KindCatalog();

const UNKNOWN_NAME: Record<UnknownCause, LeftOut> = {
  'from-secret': { reason: "an object's name comes from a Secret", level: 'uncompared' },
  generated: { reason: 'the chart makes up a name at each render', level: 'uncompared' },
  masked: { reason: "an object's name comes from a masked credential", level: 'uncompared' },
  unresolved: { reason: "an object's name holds a variable with no known value", level: 'omitted' },
  ciphertext: { reason: "an object's name depends on what SOPS has encrypted", level: 'omitted' },
};

export function manifestsIn(path: string, text: string): FileContent {
  return readManifests({ path, named: false, content: Buffer.from(text) }, CATALOG);
}

/** Sets each object's namespace, drops what is never applied to a cluster, and redacts the rest. */
export function redacted(output: RawOutput & { namespace: string }, { inputs, redactor }: RenderContext): Rendered {
  const raws = output.objects.filter(({ object }) => isForCluster(object));
  const clusterScoped = clusterScopedKinds(
    raws.map(({ object }) => object),
    CATALOG,
  );
  for (const kind of unique(raws.map(({ object }) => kindKeyOf(object.apiVersion, object.kind)))) {
    if (inputs.ask((cluster) => cluster.isNamespaced(kind)) === false) clusterScoped.add(kind);
  }
  const leftOut = [...output.leftOut];
  const inPlace = (object: KubeObject): KubeObject =>
    placed(withoutSopsMetadata(object), clusterScoped, output.namespace);
  const objects = raws.flatMap((each) => {
    const { file, lineOf, origins, inputs: files, usesLookup, substituted = [], revealed } = each;
    const real = revealed && inPlace(revealed.object);
    const raw = withLiveName(inPlace(each.object), real, inputs);
    const identity = idOf(raw);
    const cause = causeIn(identity) ?? (/\$\{\w/.test(identity) ? 'unresolved' : undefined);
    if (cause) {
      leftOut.push(UNKNOWN_NAME[cause]);
      return [];
    }
    const object = withUnknownValues(
      redactor.object(raw),
      raw,
      real && toFingerprint(real, revealed.secrets, redactor),
    ) as KubeObject;
    const desired: DesiredObject = { object, file, lines: lineOf ? linesOf(object, [], lineOf) : 1 };
    if (!lineOf) desired.kustomized = true;
    if (origins) desired.origins = origins.map((origin) => ({ ...origin, lines: limitedTo(object, origin.lines) }));
    if (usesLookup) desired.usesLookup = true;
    // A Secret's `stringData` is compared as `data`.
    const fields = substituted
      .filter((steps) => valueAt(object, steps) !== undefined)
      .map((steps) => steps.map((step, depth) => (depth === 0 && step === 'stringData' ? 'data' : String(step))));
    if (fields.length > 0) desired.substituted = fields;
    return { desired, inputs: files };
  });
  return { objects, leftOut, problems: output.problems ?? [] };
}

/** A name that comes from a Secret is used only if a live object already has that name, so nothing new is revealed. */
function withLiveName(object: KubeObject, real: KubeObject | undefined, inputs: Inputs): KubeObject {
  if (real === undefined || causeIn(idOf(object)) === undefined) return object;
  const id = idOf(real);
  const { name, namespace } = real.metadata;
  const isLive = inputs.ask((cluster) => cluster.live(id) !== undefined);
  return isLive ? { ...object, metadata: { ...object.metadata, name, ...(namespace && { namespace }) } } : object;
}

/** The live object is redacted, so the fingerprints are of the redacted values too. */
function toFingerprint(real: KubeObject, secrets: ObjectId[], redactor: Redactor): Revealed {
  return {
    value: withUnknownValues(redactor.object(real), real),
    fingerprintOf: (value) => ({
      secrets,
      digests: digestsOf(value, real, (scope, entry, text) => redactor.key.digest(scope, entry, text)),
      ...(typeof value === 'object' && value !== null && { isStructure: true }),
    }),
  };
}

export function withMetadata(
  object: KubeObject,
  added: { labels?: Record<string, string>; annotations?: Record<string, string> },
): KubeObject {
  const metadata = { ...object.metadata };
  for (const map of ['labels', 'annotations'] as const) {
    const stated = metadata[map];
    if (Object.keys(added[map] ?? {}).length > 0) metadata[map] = { ...(isRecord(stated) && stated), ...added[map] };
  }
  return { ...object, metadata };
}

function isForCluster(object: KubeObject): boolean {
  const isLocal =
    new Field(object).get('metadata', 'annotations').stringMap['config.kubernetes.io/local-config'] === 'true';
  return !isLocal && !isOfKind(idOf(object), EVENT);
}

/** Decryption removes the `sops` key, so the live object lacks it. */
function withoutSopsMetadata(object: KubeObject): KubeObject {
  const { sops, ...rest } = object;
  return isRecord(sops) && ('mac' in sops || 'version' in sops) ? rest : object;
}

/** Walks the redacted object, because in a malformed Secret file even a key may be a secret value. */
function linesOf(value: Json | undefined, steps: Steps, lineOf: Manifest['lineOf']): Lines {
  const line = lineOf(steps);
  if (typeof value !== 'object' || value === null || steps.length >= DEEPEST_LINE) return line;
  const children = entriesOf(value).map(([step, item]) => [step, linesOf(item, [...steps, step], lineOf)] as const);
  return [line, Object.fromEntries(children)];
}

/** Drops the keys that the redacted object lacks, since they may be secret values. */
function limitedTo(value: Json | undefined, lines: Lines): Lines {
  if (typeof lines === 'number') return lines;
  const children = Object.entries(lines[1]).flatMap(([key, inner]) => {
    const item = valueAt(value, [key]);
    return item === undefined ? [] : [[key, limitedTo(item, inner)] as const];
  });
  return [lines[0], Object.fromEntries(children)];
}
