import { kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { CRD } from '@/lib/k8s/kind-keys';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { BodyStore } from '@/lib/store/body-store';
import { decodeText, utf16Encoding } from '@/server/platform/text/decode-text';
import { UNKNOWN_ALIAS } from '@/server/platform/text/parse-yaml';
import { PART_BYTES, splitFile, type Part } from '@/server/platform/text/split-file';
import { betweenLogs } from './cluster-info-dump';
import type { InputFile } from './input-files';
import { readManifests, type FileContent, type TypeMeta } from './manifests';
import { newestTime } from './newest-time';

/** `object` has only the identity fields. `json` returns the full, unredacted object. */
export type PackedObject = { object: KubeObject; json: () => string };
export type PackedContent = Omit<FileContent, 'manifests'> & { manifests: PackedObject[]; newest?: number };

type Options = { catalog: KindCatalog; bodies: BodyStore; itemType?: TypeMeta; partBytes?: number };

/** Reads a file a megabyte at a time, and keeps its objects compressed. Parsed, they take several times the file's size. */
export function readInParts(
  file: InputFile,
  { catalog, bodies, itemType, partBytes = PART_BYTES }: Options,
): PackedContent {
  const packed: PackedContent = { manifests: [], problems: [], lists: [] };
  for (const { bytes, linesBefore } of partsOf(file.content, partBytes)) {
    const { manifests, problems, lists } = readManifests({ ...file, content: bytes }, catalog, itemType, linesBefore);
    // A YAML alias may refer to an anchor in an earlier part.
    if (file.content.length > partBytes && problems.some(({ message }) => message.includes(UNKNOWN_ALIAS)))
      return readInParts(file, { catalog, bodies, itemType, partBytes: Infinity });
    const objects = manifests.map(({ object }) => object);
    for (const object of objects) {
      packed.manifests.push({ object: headOf(object), json: bodies.reader(bodies.add(JSON.stringify(object), true)) });
    }
    // Cloned, since a V8 string slice would keep the whole part in memory.
    for (const problem of structuredClone(problems)) packed.problems.push(problem);
    for (const list of structuredClone(lists)) packed.lists.push(list);
    const newest = newestTime(objects);
    if (newest !== undefined) packed.newest = Math.max(newest, packed.newest ?? 0);
  }
  return packed;
}

function* partsOf(content: Buffer, size: number): Generator<Part> {
  if (content.length <= size) {
    yield { bytes: content, linesBefore: 0 };
    return;
  }
  for (const run of betweenLogs(utf16Encoding(content) ? Buffer.from(decodeText(content)) : content)) {
    for (const { bytes, linesBefore } of splitFile(run.bytes, size))
      yield { bytes, linesBefore: run.linesBefore + linesBefore };
  }
}

function headOf(object: KubeObject): KubeObject {
  const { apiVersion, kind } = object;
  const { name, namespace, uid, resourceVersion } = object.metadata;
  const { group, names, scope } = isRecord(object.spec) ? object.spec : {};
  const spec = kindKeyOf(apiVersion, kind) === CRD ? { group, names, scope } : undefined;
  return JSON.parse(
    JSON.stringify({ apiVersion, kind, metadata: { name, namespace, uid, resourceVersion }, spec }),
  ) as KubeObject;
}
