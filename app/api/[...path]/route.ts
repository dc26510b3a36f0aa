import type { ErrorBody } from '@/lib/api/answers';
import { BACKEND, type BackendHost } from '@/lib/api/backend';

const NO_BACKEND: ErrorBody = {
  error: { code: 'no-backend', message: 'Start Driftmap with `npm start` or `npm run dev`, not with `next`.' },
};

async function handle(request: Request): Promise<Response> {
  return (await (globalThis as BackendHost)[BACKEND]?.handle(request)) ?? Response.json(NO_BACKEND, { status: 503 });
}

export { handle as DELETE, handle as GET, handle as POST };
