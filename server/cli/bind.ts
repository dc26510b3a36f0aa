import { errorMessage } from '@/lib/k8s/text';
import type { HttpServer } from '@/server/http/http-server';
import { codeOf } from '@/server/platform/error-code';
import { SourceError } from '@/server/sources/source-error';

/** Starts a server. If it cannot listen, the error names the flag for its port. */
export async function bind(
  flag: string,
  host: string,
  port: number,
  start: () => Promise<HttpServer>,
): Promise<HttpServer> {
  try {
    return await start();
  } catch (error) {
    const isTaken = codeOf(error) === 'EADDRINUSE';
    throw new SourceError({
      message: isTaken ? `Port ${port} is in use.` : `Cannot listen on ${host}:${port}: ${errorMessage(error)}`,
      fix: `Choose another with ${flag}; ${flag} 0 picks a free one.`,
    });
  }
}
