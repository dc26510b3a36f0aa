import type { Identity } from '@/lib/api/account';
import { unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import type { Json } from '@/lib/k8s/json';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { statusOf } from '@/server/sources/cluster/connect/errors';

const TIMEOUT_MS = 10_000;

/** The `resourceAttributes` of a SubjectAccessReview. Without a namespace it asks about the whole cluster. */
export type Question = {
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  namespace?: string;
  name?: string;
};
/**
 * `binding` is the RBAC binding that allowed the request. Absent if it was denied, or allowed by another authorizer.
 */
export type Answer = { allowed: boolean; binding?: string };
export type Review = (identity: Identity, question: Question, signal: AbortSignal) => Promise<Answer>;

/** Adds `system:authenticated`, which the API server adds on authentication but not in a SubjectAccessReview. */
export function asAuthenticated({ user, groups }: Identity): Identity {
  return { user, groups: unique([...groups, 'system:authenticated']).sort() };
}

/** Sends SubjectAccessReviews. A failure is retried once, since it would blank a viewer's page. */
export function reviewsBy(client: ClusterClient): Review {
  return async ({ user, groups }, resourceAttributes, signal) => {
    const ask = (): Promise<Json> =>
      client.reviewAccess({ user, groups, resourceAttributes }, { signal, timeoutMs: TIMEOUT_MS });
    const review = await ask().catch((error: unknown) => {
      if (signal.aborted || statusOf(error) === 403) throw error;
      return ask();
    });
    const status = new Field(review).get('status');
    const allowed = status.get('allowed').isTrue;
    const reason = status.get('reason').string ?? '';
    return allowed && reason.startsWith('RBAC: ') ? { allowed, binding: reason } : { allowed };
  };
}
