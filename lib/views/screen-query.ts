import * as z from 'zod';
import { isObjectId } from '@/lib/k8s/identity';
import { driftQuerySchema } from './drift/query';
import { hierarchyQuerySchema } from './hierarchy/query';
import { DEFAULT_CARD_LIMIT, LENSES, MOST_CARDS } from './map/map-view';
import { mapQuerySchema } from './map/query';

export const objectIdSchema = z.string().refine(isObjectId, 'must look like apps/Deployment/shop/web');

/** The part of a page's URL that decides what it shows. */
export const screenQuerySchema = z.object({
  view: z
    .enum(['overview', 'map', 'hierarchy', 'releases', 'drift', 'timeline', 'controllers', 'learn', 'frame'])
    .default('map'),
  namespace: z.string().optional(),
  focus: objectIdSchema.optional(),
  selected: objectIdSchema.optional(),
  lens: z.enum(LENSES).default('relationships'),
  limit: z.coerce.number().int().min(10).max(MOST_CARDS).default(DEFAULT_CARD_LIMIT),
  ...mapQuerySchema.shape,
  /** The release whose page is open. */
  release: objectIdSchema.optional(),
  section: z.enum(['controllers', 'posture']).default('controllers'),
  /** The key of the controller that is open. */
  controller: z.string().optional(),
  /** The id of the walkthrough that is open, and the key of its step. */
  tour: z.string().optional(),
  step: z.string().optional(),
  ...hierarchyQuerySchema.shape,
  ...driftQuerySchema.shape,
});

export type ScreenQuery = z.infer<typeof screenQuerySchema>;
