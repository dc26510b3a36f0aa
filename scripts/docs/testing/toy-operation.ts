import { z } from 'zod';
import { operation } from '@/lib/api/operation';

export type CountAnswers = { count: { objects: number } };

export const countOperation = operation({
  name: 'count',
  summary: 'How many objects a namespace holds',
  input: z.object({ namespace: z.string() }),
  needsObjects: true,
  tenantCheck: { queries: ({ name }) => [`namespace=${name}`], nameless: 'It gives a number.' },
  answer: ({ db }, { namespace }): CountAnswers['count'] => ({ objects: db.topology.everythingIn(namespace).length }),
});
