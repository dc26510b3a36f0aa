import * as z from 'zod';

const pattern = z.string().min(1);
const DAY_MS = 86_400_000;

/** A date, which lasts to the end of that day in UTC, or a timestamp. */
export const untilSchema = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: 'must be a date such as 2027-01-15, or a time such as 2027-01-15T18:00:00Z',
});

export const reasonSchema = z.string().trim().min(1, 'must not be empty');

export function hasEnded({ until }: { until?: string }, now: number): boolean {
  return until !== undefined && Date.parse(until) + (until.includes('T') ? 0 : DAY_MS) <= now;
}

/** An entry of `accept` in `driftmap.yaml`. */
export const acceptRule = z
  .strictObject({
    rule: pattern.optional(),
    kind: pattern.optional(),
    namespace: pattern.optional(),
    name: pattern.optional(),
    field: pattern.optional(),
    reason: reasonSchema,
    by: pattern.optional(),
    until: untilSchema.optional(),
  })
  .refine(({ reason, by, until, ...conditions }) => Object.keys(conditions).length > 0, {
    error: 'must have at least one of "rule", "kind", "namespace", "name" and "field"',
  });

export type AcceptRule = z.output<typeof acceptRule>;
