import * as z from 'zod';
import { SEVERITIES } from '@/lib/k8s/vocabulary';

/** What is remembered of one incident for one receiver. It is stored, so a new field must be optional. */
export const alertSchema = z.object({
  /** The same in the message that it began and the one that it ended. */
  id: z.string(),
  receiver: z.string(),
  /**
   * `pending` has not lasted long enough yet, and `due` waits to be delivered. `unknown` was there while the store could
   * not say whether it had been sent.
   */
  phase: z.enum(['pending', 'due', 'sent', 'unknown']),
  /** The key of the incident that it follows, which changes as pods are replaced and symptoms develop. */
  incident: z.string(),
  affected: z.array(z.string()),
  culprit: z.string(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  /** It was accepted after it had been sent. */
  isAccepted: z.literal(true).optional(),
  // These stay as they were when it became due, since Alertmanager knows an alert by its labels.
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  object: z.string(),
  sentence: z.string(),
  suspect: z.object({ object: z.string(), at: z.string(), summary: z.string(), why: z.string() }).optional(),
});

export type Alert = Readonly<z.output<typeof alertSchema>>;

/** By id. An alert is replaced, never changed, so identity tells which must be saved. */
export type Alerts = Map<string, Alert>;
