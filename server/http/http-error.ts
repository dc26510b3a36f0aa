import type { ErrorBody } from '@/lib/api/answers';
import type { ObjectId } from '@/lib/k8s/identity';
import { errorMessage } from '@/lib/k8s/text';

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  get body(): ErrorBody {
    return { error: { code: this.code, message: this.message } };
  }
}

/** Its message could name anything, so it is kept from a viewer who may not see everything. */
export function unforeseen(error: unknown, isHidden: boolean): HttpError {
  const message = isHidden ? 'Driftmap failed to answer. Its log has the cause.' : errorMessage(error);
  return new HttpError(500, 'internal', message);
}

/** What was found for the object, or the 404 that is the same for an absent one and a hidden one. */
export function known<T>(id: ObjectId, found: T | undefined): T {
  if (found === undefined) throw new HttpError(404, 'unknown-object', `No object has the id ${id}.`);
  return found;
}
