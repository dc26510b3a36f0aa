import type { ObjectId } from '@/lib/k8s/identity';
import { errorMessage } from '@/lib/k8s/text';
import type { ErrorBody } from './answers';

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }

  get body(): ErrorBody {
    return { error: { code: this.code, message: [this.message, this.fix].filter(Boolean).join(' ') } };
  }
}

/**
 * The 500 for a bug. The error's message could name any object, so `isHidden` withholds it from a viewer with limited
 * RBAC.
 */
export function unforeseen(error: unknown, isHidden: boolean): HttpError {
  const message = isHidden ? 'Driftmap failed to answer. Its log has the cause.' : errorMessage(error);
  return new HttpError(500, 'internal', message);
}

/** Returns `found`, or throws a 404 that is the same for an absent object and a hidden one. */
export function known<T>(id: ObjectId, found: T | undefined): T {
  if (found === undefined) throw new HttpError(404, 'unknown-object', `No object has the id ${id}.`);
  return found;
}
