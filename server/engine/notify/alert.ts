import * as z from 'zod';
import { SEVERITIES } from '@/lib/k8s/vocabulary';

/** The state of one incident for one receiver. It is stored, so a new field must be optional. */
export const alertSchema = z.object({
  /** The firing and the resolved message have the same id. */
  id: z.string(),
  receiver: z.string(),
  /**
   * `pending`: the incident has not lasted long enough. `due`: the message awaits delivery. `unknown`: the incident was
   * open while the store was down, so the message may already have been sent.
   */
  phase: z.enum(['pending', 'due', 'sent', 'unknown']),
  /** The incident's current key, which changes as pods are replaced and symptoms develop. */
  incident: z.string(),
  affected: z.array(z.string()),
  culprit: z.string(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  /** The finding was accepted after the alert was sent. */
  isAccepted: z.literal(true).optional(),
  // These fields are frozen once the alert is due, since Alertmanager identifies an alert by its labels.
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  object: z.string(),
  sentence: z.string(),
  suspect: z.object({ object: z.string(), at: z.string(), summary: z.string(), why: z.string() }).optional(),
});

export type Alert = Readonly<z.output<typeof alertSchema>>;

/** By id. Alerts are immutable, so a changed reference means that one must be saved. */
export type Alerts = Map<string, Alert>;
