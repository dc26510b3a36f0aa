import { randomUUID } from 'node:crypto';
import type { Identity } from '@/lib/api/account';
import { HttpError } from '@/lib/api/http-error';

export type Visit = {
  /** Absent for a local user or a token's holder, who see what the server sees. */
  identity?: Identity;
  /** Aborts when the sign-in expires or is signed out. */
  ended: AbortSignal;
};

export const LOCAL_VISIT: Visit = { ended: new AbortController().signal };

const TICKET_HEADER = 'x-driftmap-visit';
const inFlight = new Map<string, Visit>();

/**
 * Next builds its own Request, and keeps only the headers. So the identity is passed as a random ticket in a header. No
 * client sees the ticket, and it is valid until `release`.
 */
export function issueTicket(visit: Visit): { headers: Record<string, string>; release: () => void } {
  const ticket = randomUUID();
  inFlight.set(ticket, visit);
  return { headers: { [TICKET_HEADER]: ticket }, release: () => void inFlight.delete(ticket) };
}

/** Throws for a request that was not authenticated, so that a bug can never grant full access. */
export function visitOf(request: Request): Visit {
  const visit = inFlight.get(request.headers.get(TICKET_HEADER) ?? '');
  if (visit === undefined || visit.ended.aborted) {
    throw new HttpError(403, 'unknown-visit', 'This request is not part of a current visit.');
  }
  return visit;
}

/** The name to record as the author of a write. Never use it for authorization. */
export function signedInUser(request: Request): string | undefined {
  return inFlight.get(request.headers.get(TICKET_HEADER) ?? '')?.identity?.user;
}

/**
 * Kubernetes reserves the `system:` prefix, and `system:masters` passes every access review. So no external identity
 * may use it.
 */
export function identityOf(user: string, groups: readonly string[]): Identity {
  const isReserved = (name: string): boolean => name.startsWith('system:');
  if (isReserved(user)) {
    throw new HttpError(403, 'reserved-user', 'User names that begin with "system:" are kept for Kubernetes itself.');
  }
  return { user, groups: [...new Set(groups)].filter((group) => !isReserved(group)) };
}
