import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { BACKEND, type BackendHost } from '@/lib/api/backend';
import { ROUTES } from '@/server/http/routes';
import { packageRoot } from '@/server/platform/package-root';
import { ROUTE_CHECKS } from './testing/route-checks';

const APP = join(packageRoot, 'app');
const CHECKED = Object.keys(ROUTE_CHECKS).sort();

it('has a check for leaks for each route of the table', () => {
  expect([...Object.keys(ROUTES), 'clusters'].sort()).toEqual(CHECKED);
});

it('has one for each handler on disk, and none answers by itself', async () => {
  const host = globalThis as BackendHost;
  host[BACKEND] = { respond: (route) => Promise.resolve(new Response(route)) };
  onTestFinished(() => void Reflect.deleteProperty(host, BACKEND));
  const files = readdirSync(APP, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /^route\./.test(basename(file)),
  );
  const answers: string[] = [];
  for (const file of files.filter((each) => !each.includes('[...unknown]'))) {
    const handlers = (await import(join(APP, file))) as Record<string, (request: Request) => Promise<Response>>;
    for (const handler of Object.values(handlers)) {
      answers.push(await (await handler(new Request('http://localhost/'))).text());
    }
  }
  expect(answers.sort()).toEqual(CHECKED);
});
