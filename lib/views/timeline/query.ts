import * as z from 'zod';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import { objectIdSchema } from '@/lib/views/screen-query';

/** RFC 3339, read as milliseconds. */
export const timeSchema = z
  .string()
  // The plus of an offset that was typed into a URL arrives as a space.
  .transform((text) => text.replace(/ (?=\d\d:\d\d$)/, '+'))
  .pipe(z.iso.datetime({ offset: true, error: 'must be an RFC 3339 time, such as 2026-01-31T12:00:00Z' }))
  .transform((text) => Date.parse(text))
  .meta({ type: 'string', format: 'date-time' });

const idSchema = z.coerce.number().int().positive();
const limitSchema = z.coerce.number().int().min(1).max(500).default(50);

const subjects = {
  namespace: z.string().optional(),
  category: z.enum(CATEGORIES).optional(),
  object: objectIdSchema.optional().describe('One object, with all that it owns or owned.'),
};

const filterSchema = z.object({
  ...subjects,
  from: timeSchema.optional(),
  to: timeSchema.optional(),
  manager: z.string().max(200).optional(),
  events: z.enum(['all', 'warnings', 'none']).default('all'),
  uses: z.stringbool().optional().describe('With `object`: also the changes to what it uses.'),
});

export const timelineQuerySchema = filterSchema.extend({
  buckets: z.coerce.number().int().min(2).max(1000).default(120).describe('The most that are wanted.'),
});

export const changesQuerySchema = filterSchema.extend({
  limit: limitSchema,
  before: idSchema.optional().describe('The `next` of the page before.'),
  rollout: idSchema.optional().describe('Only the entries that are folded into this one.'),
  reactions: z
    .enum(['listed', 'folded'])
    .optional()
    .describe('With `folded`, only changes are entries, and reactions are inside them. The default is `listed`.'),
  change: idSchema.optional().describe('Only this entry, with nothing clipped.'),
});

export const incidentsQuerySchema = z.object({
  namespace: subjects.namespace,
  object: objectIdSchema.optional().describe('Only the incidents that concern this object.'),
  from: timeSchema.optional(),
  to: timeSchema.optional(),
  limit: limitSchema,
  before: idSchema.optional().describe('The `next` of the page before.'),
});

export const postMortemQuerySchema = z.object({ incident: idSchema.describe('The `id` of a stored incident.') });

export const compareQuerySchema = z.object({
  ...subjects,
  from: timeSchema,
  to: timeSchema.optional(),
  limit: limitSchema,
  after: objectIdSchema.optional().describe('The `next` of the page before.'),
});

export type TimelineFilter = z.infer<typeof filterSchema>;
export type TimelineQuery = z.infer<typeof timelineQuerySchema>;
export type ChangesQuery = z.infer<typeof changesQuerySchema>;
export type IncidentsQuery = z.infer<typeof incidentsQuerySchema>;
export type CompareQuery = z.infer<typeof compareQuerySchema>;
