import * as z from 'zod';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';

/** The `kind=` value that means every kind of the category, or of the cluster. */
export const ALL_KINDS = 'all';

const COLUMNS = ['name', 'kind', 'namespace', 'state', 'age'] as const;
export type Column = (typeof COLUMNS)[number];

/** The default order does not depend on state, so rows stay in place when it changes. */
export const DEFAULT_SORT: Column = 'namespace';

/** With a `kind` the page is a table; without one, a diagram. */
export const hierarchyQuerySchema = z.object({
  category: z.enum(CATEGORIES).optional(),
  kind: z
    .string()
    .refine((kind) => kind === ALL_KINDS || /^[^/]+\/[^/]+$/.test(kind), 'must be "all" or look like apps/Deployment')
    .optional(),
  q: z.string().max(LONGEST_SEARCH).optional(),
  sort: z.enum(COLUMNS).optional(),
  order: z.enum(['asc', 'desc']).optional(),
  /** The row that the table is scrolled to. */
  row: z.coerce.number().int().min(0).optional(),
});

export type HierarchyQuery = z.infer<typeof hierarchyQuerySchema> & { namespace?: string };
