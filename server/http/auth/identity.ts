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
 * Next builds its own Request, and only headers carry over. So a visit travels as a random ticket that no client ever
 * sees, good until `release`.
 */
export function issueTicket(visit: Visit): { headers: Record<string, string>; release: () => void } {
  const ticket = randomUUID();
  inFlight.set(ticket, visit);
  return { headers: { [TICKET_HEADER]: ticket }, release: () => void inFlight.delete(ticket) };
}

/** Throws for a request that the HTTP server did not let in, so that a slip can never mean "sees everything". */
export function visitOf(request: Request): Visit {
  const visit = inFlight.get(request.headers.get(TICKET_HEADER) ?? '');
  if (visit === undefined || visit.ended.aborted) {
    throw new HttpError(403, 'unknown-visit', 'This request is not part of a current visit.');
  }
  return visit;
}

/** For crediting a write, never for deciding what it may do. */
export function signedInUser(request: Request): string | undefined {
  return inFlight.get(request.headers.get(TICKET_HEADER) ?? '')?.identity?.user;
}

/** Kubernetes keeps `system:` for itself, and `system:masters` passes every review. No outside name may claim it. */
export function identityOf(user: string, groups: readonly string[]): Identity {
  const isReserved = (name: string): boolean => name.startsWith('system:');
  if (isReserved(user)) {
    throw new HttpError(403, 'reserved-user', 'User names that begin with "system:" are kept for Kubernetes itself.');
  }
  return { user, groups: [...new Set(groups)].filter((group) => !isReserved(group)) };
}
