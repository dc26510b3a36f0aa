import { HttpError, unforeseen } from '@/lib/api/http-error';
import { UnknownBaseline } from '@/server/history/baselines';
import { HistoryError } from '@/server/history/history-error';
import { StoreError } from '@/server/history/protocol';
import { log, stackOf } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';

/** The JSON answer for an operation's error. A bug is logged, and with `isLimited` its message goes only to the log. */
export function errorResponse(name: string, error: unknown, signal: AbortSignal, isLimited: boolean): Response {
  const refusal = refusalFor(error, signal);
  if (refusal === undefined) log(`error: ${name} failed: ${stackOf(error)}`);
  const { body, status } = refusal ?? unforeseen(error, isLimited);
  return Response.json(body, { status });
}

function refusalFor(error: unknown, signal: AbortSignal): HttpError | undefined {
  if (error instanceof HttpError) return error;
  if (signal.aborted && error === signal.reason) return new HttpError(499, 'abandoned', 'The client has gone.');
  if (error instanceof SourceError) {
    return new HttpError(503, 'cluster-unavailable', error.message, error.problem.fix);
  }
  if (error instanceof UnknownBaseline) return new HttpError(404, 'unknown-baseline', error.message);
  if (error instanceof HistoryError) {
    return new HttpError(error.code === 'outside-history' ? 404 : 400, error.code, error.message);
  }
  if (!(error instanceof StoreError)) return undefined;
  const [status, code] = error.code === 'pruned' ? [404, 'outside-history'] : [503, 'history-unavailable'];
  return new HttpError(status, code, `History cannot be used: ${error.message}.`);
}
