// The stored format of a team's walkthrough. Version 1 may gain settings, and never loses or changes one.
import * as z from 'zod';
import { isObjectId, parseId } from '@/lib/k8s/identity';
import type { Labels } from '@/lib/k8s/selector';
import type { Block } from '@/lib/learn/model';
import { LENSES, MOST_CARDS } from '@/lib/views/map/map-view';

export const VERSION = 1;
/** The word after a code fence that marks the block as a step's settings. */
export const SETTINGS_MARK = 'driftmap';

export const MOST_BYTES = 64 * 1024;
export const MOST_STEPS = 100;
export const LONGEST_TITLE = 120;
export const LONGEST_SUMMARY = 300;
const MOST_TARGETS = 20;
const FEWEST_CARDS = 10;

/**
 * `kind` is a `KindKey` or any name that kubectl takes. `namespace` is null if cluster-scoped, and defaults to the
 * step's.
 */
export type Target = { kind: string; namespace?: string | null; name?: string; labels?: Labels };

/** A line counts from 1. */
export type Fault = { line: number; message: string };

// Every scalar is read as text, so that a label such as 1.10 or "no" needs no quotes.
const word = z.string().min(1, 'must not be empty');
const line = (longest: number): z.ZodString => z.string().trim().max(longest, `must be at most ${longest} characters`);

const selectorSchema = z.strictObject({
  kind: word,
  namespace: word.optional(),
  name: word.optional(),
  labels: z.record(word, z.string()).optional(),
});

function targetOf(value: unknown, context: z.RefinementCtx): Target {
  if (typeof value !== 'string') {
    const { data, error } = selectorSchema.safeParse(value, { reportInput: true });
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
    return data ?? z.NEVER;
  }
  if (isObjectId(value)) {
    const { kindKey, namespace, name } = parseId(value);
    return { kind: kindKey, namespace, name };
  }
  const [, kind, name] = /^([^/\s]+)\/([^/]+)$/.exec(value) ?? [];
  if (kind !== undefined) return { kind, name };
  context.addIssue('must look like Deployment/web or apps/Deployment/shop/web, or be a selector with a kind');
  return z.NEVER;
}

export const frontMatterSchema = z.strictObject({
  version: z.literal(String(VERSION)),
  title: line(LONGEST_TITLE).optional(),
  summary: line(LONGEST_SUMMARY).default(''),
  namespace: word.optional(),
});

export const settingsSchema = z.strictObject({
  key: z
    .string()
    .regex(/^[\p{L}\p{N}-]{1,120}$/u, 'must be letters, digits and dashes')
    .optional(),
  namespace: word.optional(),
  show: z
    .preprocess(
      (value) => (Array.isArray(value) ? (value as unknown[]) : [value]),
      z.array(z.unknown().transform(targetOf)).max(MOST_TARGETS, `must have at most ${MOST_TARGETS} entries`),
    )
    .optional(),
  map: z
    .unknown()
    .transform((value, context) => (value === 'cluster' || value === 'namespace' ? value : targetOf(value, context)))
    .optional(),
  lens: z.enum(LENSES).optional(),
  limit: z
    .string()
    .transform(Number)
    .refine(
      (cards) => Number.isInteger(cards) && cards >= FEWEST_CARDS && cards <= MOST_CARDS,
      `must be a whole number from ${FEWEST_CARDS} to ${MOST_CARDS}`,
    )
    .optional(),
});

export type Settings = z.infer<typeof settingsSchema>;
export type AuthoredStep = Settings & { key: string; title: string; text: Block[] };
/** A file as plain data. Each step has the file's namespace unless it names its own. */
export type Authored = { title: string; summary: string; steps: AuthoredStep[] };

/** A title as it stands in a URL or a file's name. */
export function slugOf(title: string): string {
  return (
    title
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join('-');
}
