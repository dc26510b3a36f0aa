import * as z from 'zod';
import { parseSelector } from '@/lib/k8s/selector';
import { commaList } from '@/lib/k8s/text';
import { STATES } from '@/lib/k8s/vocabulary';
import { LONGEST_SEARCH } from '@/lib/views/object-filter';

const text = z.string().max(LONGEST_SEARCH);

/** How a map is filtered and grouped. */
export const mapQuerySchema = z.object({
  labels: text
    .refine((labels) => parseSelector(labels), 'must be a label selector, such as app=web,tier!=db')
    .optional(),
  kinds: text.optional(),
  states: text
    .refine(
      (states) => commaList(states).every((word) => STATES.some((state) => state === word)),
      `must be among ${STATES.join(', ')}`,
    )
    .optional(),
  group: z
    .union(
      [z.enum(['release', 'node']), z.templateLiteral(['label:', z.string().min(1).max(LONGEST_SEARCH)])],
      'must be release, node or label:KEY',
    )
    .optional(),
});
