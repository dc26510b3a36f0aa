import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { DECODED_RELEASE, helmRecordLabels, SUPERSEDED, type HelmRevision } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { tryParseJson } from '@/lib/k8s/json';
import { isDigest, REDACTED } from '@/lib/k8s/redaction';
import { counted } from '@/lib/k8s/text';
import { KindCatalog } from '@/lib/kinds/catalog';
import { codeOf } from '@/server/platform/error-code';
import { formatBytes } from '@/server/platform/text/limits';
import { placed } from '@/server/sources/files/kind-scopes';
import { readManifests } from '@/server/sources/files/manifests';
import { spellingsOf } from './redact-secret';
import { withoutRefusedValues } from './refusals';

/** A Helm record holds at most 1 MiB, and real ones decompress to about ten times their size. */
export const MAX_RELEASE_BYTES = 32 * 1024 * 1024;

const LONGEST_DESCRIPTION = 500;

const CATALOG = new KindCatalog();

const optionalText = z.string().min(1).optional().catch(undefined);
const releaseSchema = z.object({
  namespace: z.string().optional(),
  manifest: z.string().default(''),
  info: z.object({ last_deployed: optionalText, description: optionalText }).catch({}),
  chart: z
    .object({ metadata: z.object({ name: optionalText, version: optionalText, appVersion: optionalText }) })
    .catch({ metadata: {} }),
});
const identitySchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
});
const revisionSchema = z.object({
  release: z.string(),
  revision: z.number(),
  status: z.string(),
  targetNamespace: optionalText,
  chart: optionalText,
  appVersion: optionalText,
  description: optionalText,
  deployedAt: optionalText,
  objects: z.array(z.custom<KubeObject>((value) => identitySchema.safeParse(value).success)),
  problem: z.string().optional(),
});

/**
 * The revision that a Helm record holds, with its objects not yet redacted. Undefined for any other object. Most records
 * are superseded, and only a release's list of revisions needs those.
 */
export function revisionIn(record: KubeObject, withSuperseded = false): HelmRevision | undefined {
  // A recording holds it decoded already.
  if (DECODED_RELEASE in record) return revisionSchema.safeParse(record[DECODED_RELEASE]).data;
  const root = new Field(record);
  const header = helmRecordLabels(root.get('metadata', 'labels').stringMap);
  const stored = root.get('data', 'release').string;
  if (header === undefined || (header.status === SUPERSEDED && !withSuperseded)) return undefined;
  if (stored === undefined || isDigest(stored)) return undefined;
  const encoded = record.kind === 'ConfigMap' ? stored : Buffer.from(stored, 'base64').toString('latin1');
  return { ...header, ...contentOf(Buffer.from(encoded, 'base64'), record.metadata.namespace ?? 'default') };
}

/** The `problem` that this returns never quotes the record. */
function contentOf(bytes: Buffer, home: string): Omit<HelmRevision, 'release' | 'revision' | 'status'> {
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
  const { name, version, appVersion } = release.chart.metadata;
  const { description, last_deployed: deployedAt } = release.info;
  const unparsed = counted(problems.length, 'document');
  return {
    targetNamespace: release.namespace || undefined,
    chart: name && [name, version].filter(Boolean).join('-'),
    appVersion,
    description: description && withoutValues(description, objects),
    deployedAt,
    objects,
    ...(problems.length > 0 && { problem: `its manifest has ${unparsed} that cannot be parsed` }),
  };
}

/** The API server's refusal, which Helm notes, may quote a whole patch or the value of a Secret. */
function withoutValues(description: string, objects: readonly KubeObject[]): string {
  const values = objects.flatMap((object) => (object.kind === 'Secret' ? spellingsOf(object) : []));
  const masked = values.reduce((text, value) => text.replaceAll(value, REDACTED), withoutRefusedValues(description));
  return masked.replace(/"?(map\[|[\w.&[\]]*\{).*/s, '…').slice(0, LONGEST_DESCRIPTION);
}
