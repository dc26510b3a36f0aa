import type { ErrorBody } from '@/lib/api/answers';
import { signInAgain } from './sign-in';

/** An error response from the server, as opposed to a network failure. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, cache: 'no-store', redirect: 'manual' });
  if (response.ok) return response;
  // No route redirects, but a sign-in proxy does once its own session is over.
  if (response.status === 401 || response.type === 'opaqueredirect') signInAgain();
  const body = (await response.json().catch(() => undefined)) as Partial<ErrorBody> | undefined;
  if (body?.error === undefined) throw new Error(`The server answered ${response.status}.`);
  throw new ApiError(body.error.code, body.error.message);
}

export async function getJson<T>(url: string, signal: AbortSignal): Promise<T> {
  return (await (await request(url, { signal })).json()) as T;
}
