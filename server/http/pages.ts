import { packageRoot } from '@/server/platform/package-root';
import type { RequestHandler } from './http-server';

/** Starts Next, which serves the pages and the route handlers. */
export async function startPages(dev: boolean): Promise<RequestHandler> {
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: dev ? 'development' : 'production' });
  // Even when quiet, Next prints progress to stdout, which is reserved for data. Its warnings and errors go to stderr.
  console.log = dev ? console.error : () => undefined;
  const { default: next } = await import('next');
  const app = next({ dev, dir: packageRoot, quiet: !dev });
  await app.prepare();
  return app.getRequestHandler();
}
