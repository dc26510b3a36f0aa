import * as z from 'zod';
import { minorOf } from '@/lib/k8s/removed-apis';
import { objectIdSchema } from '@/lib/views/screen-query';

const MOST_NAMED = 100;

export const previewQuerySchema = z.object({
  namespace: z.string().default('default').describe('For the manifests that name none.'),
  desired: z.stringbool().optional().describe('Proposes the working tree of `--desired`.'),
  delete: z.array(objectIdSchema).max(MOST_NAMED).default([]).describe('Objects to delete.'),
  drain: z.array(objectIdSchema).max(MOST_NAMED).default([]).describe('The ids of Nodes to drain.'),
  upgradeTo: z
    .string()
    .refine((text) => minorOf(text) !== undefined, 'must be a version such as 1.36')
    .optional(),
});

export const previewBodySchema = z.strictObject({
  manifests: z.string().optional().describe('YAML or JSON. It is masked, and never stored.'),
});
