import { join } from 'node:path';
import { Field } from '@/lib/k8s/field';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { deepEqual, isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import type { Steps } from '@/server/platform/text/line-finder';
import { attempt, NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import type { FileTree } from '@/server/sources/desired/render/file-tree';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { causeIn, placeholder } from '@/server/sources/desired/render/placeholders';
import { manifestsIn, type RawObject, type RawOutput } from '@/server/sources/desired/render/rendered';
import type { ProgramOptions } from '@/server/sources/desired/render/run-program';
import { runStaged, type Command } from '@/server/sources/desired/render/staging';
import { documentsIn, entriesOf, isLeaf, valueAt, type Written } from '@/server/sources/desired/render/written';
import { appended } from './edits';
import { KustomizationFiles, kustomizationIn } from './kustomization-files';
import { OriginFinder } from './origins';

export type BuildRequest = {
  tree: FileTree;
  folder: string;
  /** Gives the kustomization to build. `own` is undefined in a folder that has none. */
  edit?: (own: JsonObject | undefined) => JsonObject;
  /** Where the repository declares what `edit` adds, highest precedence first. */
  settings?: Written[];
  isRestricted?: boolean;
  /** Changes the YAML of one built object. */
  postBuild?: (yaml: string, object: KubeObject) => string;
  /** Like `postBuild`, but with the real values of these Secrets. */
  reveal?: { secrets: ObjectId[]; postBuild: (yaml: string) => string };
};

const ORIGIN = 'config.kubernetes.io/origin';
const ORIGIN_OPTION = 'originAnnotations';
const HASHED_NAME = /-[a-z\d]{10}$/;

export async function build(request: BuildRequest, program: ProgramOptions): Promise<RawOutput> {
  const { tree, folder, edit, settings = [], isRestricted = false, postBuild, reveal } = request;
  const files = new KustomizationFiles(tree, isRestricted);
  const asked = { origins: false };
  files.add(folder, (own) => {
    const edited = edit ? edit(own) : (own ?? {});
    asked.origins = new Field(edited).get('buildMetadata').strings.includes(ORIGIN_OPTION);
    return { ...edited, buildMetadata: appended(edited.buildMetadata, asked.origins ? [] : [ORIGIN_OPTION]) };
  });
  const output = withoutEncryptedHashes(await run(files, folder, program));

  const finder = new OriginFinder(tree, files, settings);
  const kustomization = tree.file(kustomizationIn(tree, folder) ?? fromRoot(folder, 'kustomization.yaml'));
  const shared = [...files.staged.values()].flatMap(({ file }) => (file && !files.resources.has(file) ? file : []));
  const objects = output.split(/^---\n/m).flatMap((yaml): RawObject[] => {
    const built = manifestsIn('', yaml).manifests[0]?.object;
    if (built === undefined) return [];
    const changed = postBuild?.(yaml, built) ?? yaml;
    const final = changed === yaml ? built : objectIn(changed, built);
    const { path, configuredIn } = originOf(built);
    const origins = finder.originsOf(built, tree.file(fromRoot(folder, path ?? configuredIn ?? '')));
    const home = origins.at(-1)?.file ?? kustomization ?? '';
    const finished = (each: KubeObject): KubeObject => withoutSopsKeys(asked.origins ? each : withoutOrigin(each));
    // An error may quote a Secret's value, so it is dropped, and the placeholders stay.
    const real =
      reveal && changed !== yaml && causeIn(changed)
        ? attempt(() => objectIn(reveal.postBuild(yaml), built))
        : undefined;
    const revealed = real && reveal && { object: finished(real), secrets: reveal.secrets };
    const object = finished(final);
    const inputs = [home, ...shared, ...origins.map(({ file }) => file)];
    return [
      { object, file: kustomization ?? home, origins, inputs, substituted: changedFields(built, final), revealed },
    ];
  });
  return { objects, leftOut: [...files.leftOut].map((reason) => ({ reason, level: 'uncompared' })) };
}

async function run(files: KustomizationFiles, folder: string, program: ProgramOptions): Promise<string> {
  // The staged files are symlinks, which kustomize's load restrictor refuses. Turning it off is safe, since only
  // permitted files are staged.
  const command = (name: string, verb: string): Command => ({
    program: name,
    args: (staging) => [verb, join(staging, folder), '--load-restrictor=LoadRestrictionsNone'],
    // Most builds are short. This keeps Go's garbage collector from running several times during startup.
    env: () => ({ GOGC: '400' }),
  });
  const commands = [command('kustomize', 'build'), command('kubectl', 'kustomize')];
  const output = await runStaged(files.staged, commands, program).catch((error: unknown) => {
    // The build may have failed because a patch targets an object that was left out.
    const [reason] = files.leftOut;
    throw reason !== undefined && error instanceof RenderError ? new NotComparable(reason) : error;
  });
  if (output !== undefined) return output;
  throw new RenderError('a kustomization needs kustomize or kubectl, and neither is on PATH', 'Install one of them.');
}

/** A map whose keys have changed counts as one field. */
function changedFields(before: Json | undefined, after: Json | undefined, steps: Steps = []): Steps[] {
  if (deepEqual(before, after)) return [];
  const keysOf = (value: Json | undefined): string =>
    entriesOf(value)
      .map(([key]) => key)
      .sort()
      .join();
  if (isLeaf(before) || keysOf(before) !== keysOf(after)) return [steps];
  return entriesOf(before).flatMap(([key, item]) => changedFields(item, valueAt(after, [key]), [...steps, key]));
}

function objectIn(yaml: string, built: KubeObject): KubeObject {
  const { manifests, problems } = manifestsIn('', yaml);
  const object = manifests[0]?.object;
  if (object) return object;
  const cause = problems[0]?.message.replace(/^:\d+: |\.$/g, '') ?? 'it is empty';
  throw new RenderError(
    `${built.kind} ${built.metadata.name} is not valid once its variables are substituted: ${cause}`,
  );
}

/** The object's manifest, or the kustomization that generated it, relative to the built folder. */
function originOf(object: KubeObject): { path?: string; configuredIn?: string } {
  const text = new Field(object).get('metadata', 'annotations', ORIGIN).string ?? '';
  return new Field(documentsIn('', text)[0]?.value).stringMap;
}

function withoutOrigin(object: KubeObject): KubeObject {
  const { annotations, ...metadata } = object.metadata;
  const { [ORIGIN]: origin, ...rest } = isRecord(annotations) ? annotations : {};
  return { ...object, metadata: Object.keys(rest).length > 0 ? { ...metadata, annotations: rest } : metadata };
}

/** Flux decrypts a generator's files before the build, so the hash in such a Secret's name is not the one built here. */
function withoutEncryptedHashes(output: string): string {
  const names = output
    .split(/^---\n/m)
    .filter((yaml) => yaml.includes('kind: SecretGenerator'))
    .flatMap((yaml) => manifestsIn('', yaml).manifests)
    .filter(({ object }) => HASHED_NAME.test(object.metadata.name) && encryptedKeys(object).length > 0)
    .map(({ object }) => object.metadata.name);
  return names.reduce((text, name) => text.replaceAll(name, placeholder('ciphertext')), output);
}

/** A generator encodes ciphertext as base64, and takes the metadata of an encrypted env file for more keys. */
function withoutSopsKeys(object: KubeObject): KubeObject {
  const encrypted = encryptedKeys(object);
  if (encrypted.length === 0) return object;
  const entries = Object.entries(new Field(object).get('data').stringMap)
    .filter(([key]) => !key.startsWith('sops_'))
    .map(([key, value]) => [key, encrypted.includes(key) ? placeholder('ciphertext') : value] as const);
  return { ...object, data: Object.fromEntries(entries) };
}

function encryptedKeys(object: KubeObject): string[] {
  const data = object.kind === 'Secret' ? new Field(object).get('data').stringMap : {};
  return Object.entries(data).flatMap(([key, value]) =>
    causeIn(Buffer.from(value, 'base64').toString()) === 'ciphertext' ? key : [],
  );
}
