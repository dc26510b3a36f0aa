import { Field } from '@/lib/k8s/field';
import { tryParseJson, type Json } from '@/lib/k8s/json';
import type { Problem } from '@/lib/k8s/source-event';
import { errorMessage } from '@/lib/k8s/text';
import { codeOf } from '@/server/platform/error-code';

const LONGEST_MESSAGE = 400;
const LONGEST_RETRY_AFTER_MS = 120_000;

/** The server answered with a failure: as an HTTP status, or as an ERROR event in a watch. */
export class ApiError extends Error {
  readonly retryAfterMs: number;

  /** Only a Kubernetes Status is quoted. Any other body is some proxy's page. */
  constructor(
    readonly status: number,
    body?: Json,
    retryAfterHeader?: string,
  ) {
    const fields = new Field(body);
    const detail = fields.get('kind').string === 'Status' ? fields.get('message').string : undefined;
    super(detail === undefined ? `HTTP ${status}` : `HTTP ${status}: ${detail.slice(0, LONGEST_MESSAGE)}`);
    const seconds = Number(retryAfterHeader) || (fields.get('details', 'retryAfterSeconds').number ?? 0);
    this.retryAfterMs = Math.min(LONGEST_RETRY_AFTER_MS, Math.max(0, seconds * 1000));
  }
}

/** No usable answer came. The code is Node's (`ECONNREFUSED`), or one of ours, such as `MALFORMED` and `TOO_LARGE`. */
export class TransportError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  static from(error: unknown): TransportError {
    if (error instanceof TransportError) return error;
    const code = codeOf(error) ?? 'UNKNOWN';
    if (code === 'ECONNRESET') return new TransportError(code, 'the connection was cut');
    return new TransportError(code, errorMessage(error).trim() || code);
  }
}

/** The request was never sent, because no credential could be obtained. */
export class CredentialError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ApiError ? error.status : undefined;
}

export function retryAfterOf(error: unknown): number {
  return error instanceof ApiError ? error.retryAfterMs : 0;
}

export function parseJson(text: string): Json {
  const value = tryParseJson(text);
  if (value === undefined) throw new TransportError('MALFORMED', 'the answer is not valid JSON');
  return value;
}
