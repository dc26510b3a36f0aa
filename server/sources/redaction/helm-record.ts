import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { DECODED_RELEASE, type HelmRevision } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { tryParseJson } from '@/lib/k8s/json';
import { isDigest } from '@/lib/k8s/redaction';
import { counted } from '@/lib/k8s/text';
import { KindCatalog } from '@/lib/kinds/catalog';
import { codeOf } from '@/server/platform/error-code';
import { formatBytes } from '@/server/platform/text/limits';
import { placed } from '@/server/sources/files/kind-scopes';
import { readManifests } from '@/server/sources/files/manifests';

/** A record holds at most 1 MiB, and real ones grow about tenfold. */
export const MAX_RELEASE_BYTES = 32 * 1024 * 1024;

const CATALOG = new KindCatalog();

const releaseSchema = z.object({ namespace: z.string().optional(), manifest: z.string().default('') });
const identitySchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
});
const revisionSchema = z.object({
  release: z.string(),
  revision: z.number(),
  status: z.string(),
  objects: z.array(z.custom<KubeObject>((value) => identitySchema.safeParse(value).success)),
  problem: z.string().optional(),
});

/**
 * The revision that a Helm record holds, with its objects not yet redacted. Undefined for any other object, and for a
 * superseded record, which most are and which nothing is compared with.
 */
export function revisionIn(record: KubeObject): HelmRevision | undefined {
  // A recording holds it decoded already.
  if (DECODED_RELEASE in record) return revisionSchema.safeParse(record[DECODED_RELEASE]).data;
  const root = new Field(record);
  const { owner, name, version, status } = root.get('metadata', 'labels').stringMap;
  const stored = root.get('data', 'release').string;
  if (owner !== 'helm' || !name || !status || status === 'superseded' || !Number(version)) return undefined;
  if (stored === undefined || isDigest(stored)) return undefined;
  const header = { release: name, revision: Number(version), status };
  const encoded = record.kind === 'ConfigMap' ? stored : Buffer.from(stored, 'base64').toString('latin1');
  return { ...header, ...contentOf(Buffer.from(encoded, 'base64'), record.metadata.namespace ?? 'default') };
}

/** No problem quotes the record. */
function contentOf(bytes: Buffer, home: string): Pick<HelmRevision, 'objects' | 'problem'> {
  let text: string;
  try {
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    text = (isGzip ? gunzipSync(bytes, { maxOutputLength: MAX_RELEASE_BYTES }) : bytes).toString();
  } catch (error) {
    const isTooLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE';
    return {
      objects: [],
      problem: isTooLarge ? `it unpacks to more than ${formatBytes(MAX_RELEASE_BYTES)}` : 'it is damaged',
    };
  }
  const release = releaseSchema.safeParse(tryParseJson(text)).data;
  if (release === undefined) return { objects: [], problem: 'it is not in the format of Helm 3 or 4' };
  const file = { path: 'manifest', named: false, content: Buffer.from(release.manifest) };
  const { manifests, problems } = readManifests(file, CATALOG);
  const objects = manifests.map(({ object }) => placed(object, new Set(), release.namespace || home));
  if (problems.length === 0) return { objects };
  return { objects, problem: `its manifest has ${counted(problems.length, 'document')} that cannot be parsed` };
}
