import * as z from 'zod';

export const DRIFT_LISTS = ['all', 'divergence', 'drift', 'undeclared', 'accepted', 'ignored'] as const;
export type DriftList = (typeof DRIFT_LISTS)[number];
export const DRIFT_ORDERS = ['worst', 'oldest'] as const;

export const driftQuerySchema = z.object({
  show: z.enum(DRIFT_LISTS).default('all'),
  baseline: z.string().optional(),
  first: z.enum(DRIFT_ORDERS).default('worst'),
});

export type DriftQuery = z.infer<typeof driftQuerySchema> & { namespace?: string; q?: string; limit: number };
