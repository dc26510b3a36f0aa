// A recording is gzip over lines of JSON: a header, then entries. docs/recordings.md describes it; released files must open.
import * as z from 'zod';
import { PROBLEM_LEVELS, type Lines } from '@/lib/k8s/declaration';
import { isObjectId, type KubeObject } from '@/lib/k8s/identity';
import type { Shape } from '@/lib/k8s/schema';
import type { SourceEvent } from '@/lib/k8s/source-event';

export const FORMAT = 'driftmap-recording';
/** Raised only when an older reader would misread a file. New fields and entry types need no new version. */
export const VERSION = 1;

export const versionSchema = z.object({ format: z.literal(FORMAT), version: z.int().positive() });
export const headerSchema = versionSchema.extend({
  startedAt: z.iso.datetime({ offset: true }),
  /** What was recorded, such as a kubeconfig context. Never an address or a path. */
  name: z.string(),
});
export type Header = z.infer<typeof headerSchema>;

const gapReason = z.enum(['stopped', 'unwritten']);
type GapReason = z.infer<typeof gapReason>;

/** `ready` ends the opening state. Nothing was watched from `gap` to `resume`. `end` shows that nothing was cut off. */
export type Marker = { type: 'ready' } | { type: 'gap'; reason: GapReason } | { type: 'resume' } | { type: 'end' };
/** `at` is in milliseconds since `startedAt`. */
export type Entry = { at: number } & (SourceEvent | Marker);

export function isMarker(event: SourceEvent | Marker): event is Marker {
  return ['ready', 'gap', 'resume', 'end'].includes(event.type);
}

const problem = z.object({ message: z.string(), fix: z.string().optional() });
const identity = z.object({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: z.object({
    name: z.string().min(1),
    namespace: z.string().optional(),
    uid: z.string().optional(),
    resourceVersion: z.string().optional(),
  }),
});
const object = z.custom<KubeObject>((value) => identity.safeParse(value).success);
const objectId = z.string().refine(isObjectId);
const lines: z.ZodType<Lines> = z.lazy(() => z.union([z.number(), z.tuple([z.number(), z.record(z.string(), lines)])]));
const desiredObject = z.object({
  object,
  file: z.string(),
  lines,
  kustomized: z.literal(true).optional(),
  commit: z.string().optional(),
  uncommitted: z.literal(true).optional(),
  release: objectId.optional(),
  hasOwnSettings: z.literal(true).optional(),
  substituted: z.array(z.array(z.string())).optional(),
  sharesNamespace: z.literal(true).optional(),
  usesLookup: z.literal(true).optional(),
  origins: z.array(z.object({ file: z.string(), lines })).optional(),
});
const shapeRef = z.lazy(() => z.union([z.string(), shape]));
const shape: z.ZodType<Shape> = z.object({
  plain: z.string().optional(),
  fields: z.record(z.string(), shapeRef).optional(),
  open: z.literal(true).optional(),
  values: shapeRef.optional(),
  items: shapeRef.optional(),
  keys: z.array(z.string()).optional(),
  set: z.literal(true).optional(),
  atomic: z.literal(true).optional(),
  quantity: z.literal(true).optional(),
  default: z.json().optional(),
});
const schema = z.object({ kinds: z.record(z.string(), shapeRef), types: z.record(z.string(), shape) });
const coverage = z.object({
  kind: z.string(),
  namespace: z.string().nullable(),
  status: z.enum(['syncing', 'synced', 'stale', 'forbidden', 'unavailable', 'removed']),
  resource: z
    .object({
      version: z.string(),
      plural: z.string(),
      namespaced: z.boolean(),
      shortNames: z.array(z.string()).optional(),
      categories: z.array(z.string()).optional(),
    })
    .optional(),
  message: z.string().optional(),
  staleSince: z.number().optional(),
});
const connection = z.object({ status: z.enum(['connecting', 'connected', 'failed']), problem: problem.optional() });

/** What every entry has, also one of a type that this release does not know. */
export const anyEntrySchema = z.object({ at: z.int().nonnegative(), type: z.string() });

export const entrySchema = z.discriminatedUnion('type', [
  anyEntrySchema.extend({ type: z.literal('upsert'), object }),
  anyEntrySchema.extend({ type: z.literal('delete'), id: objectId, uid: z.string().optional() }),
  anyEntrySchema.extend({ type: z.literal('coverage'), coverage }),
  anyEntrySchema.extend({ type: z.literal('connection'), connection }),
  anyEntrySchema.extend({ type: z.literal('unreadable'), problem }),
  anyEntrySchema.extend({
    type: z.literal('desired'),
    changed: z.array(desiredObject),
    removed: z.array(objectId),
    problems: z.array(problem.extend({ level: z.enum(PROBLEM_LEVELS).optional() })),
  }),
  anyEntrySchema.extend({ type: z.literal('schema'), apiVersion: z.string(), schema }),
  anyEntrySchema.extend({ type: z.literal('ready') }),
  anyEntrySchema.extend({ type: z.literal('gap'), reason: gapReason }),
  anyEntrySchema.extend({ type: z.literal('resume') }),
  anyEntrySchema.extend({ type: z.literal('end') }),
]) satisfies z.ZodType<Entry>;

export const ENTRY_TYPES: ReadonlySet<string> = new Set(entrySchema.options.map(({ shape }) => shape.type.value));

/** Recognises a recording by its first decompressed bytes, whatever the file is called. */
export function isRecording(head: Buffer): boolean {
  return new RegExp(`^\\s*\\{[^{}]*"format"\\s*:\\s*"${FORMAT}"`).test(head.toString());
}
