import type { ErrorBody } from '@/lib/api/answers';
import { ApiError, request } from './api';

/** Resolves with the server's refusal, if there is one. */
export async function send(
  method: 'POST' | 'DELETE',
  url: string,
  body?: object,
): Promise<ErrorBody['error'] | undefined> {
  try {
    const headers = { 'Content-Type': 'application/json' };
    await request(url, { method, headers, body: JSON.stringify(body) });
    return undefined;
  } catch (error) {
    if (error instanceof ApiError) return { code: error.code, message: error.message };
    return { code: 'no-answer', message: 'The Driftmap server did not answer.' };
  }
}
