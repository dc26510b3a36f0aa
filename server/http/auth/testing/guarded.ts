import { request, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { Command } from 'commander';
import { onTestFinished } from 'vitest';
import { signInFrom, withAuthOptions, type AuthFlags } from '@/server/cli/auth-options';
import { visitOf } from '@/server/http/auth/identity';
import type { SignInStore } from '@/server/http/auth/sign-in-store';
import { listen, type RequestHandler } from '@/server/http/http-server';

export type Answer = { status: number; headers: IncomingHttpHeaders; body: string };
type Sending = { method?: string; headers?: OutgoingHttpHeaders; body?: string };

/** In place of the pages: says whose visit it is, as the backend would learn it. `/api/v1/stream` never ends. */
const tellVisit: RequestHandler = ({ url, headers }, response) => {
  const { identity } = visitOf(new Request('http://localhost', { headers: headers as Record<string, string> }));
  response.write(JSON.stringify({ identity: identity ?? 'the server', headers }));
  if (url !== '/api/v1/stream') response.end();
  return Promise.resolve();
};

export async function fromFlags(args: string[], host = '127.0.0.1', store?: SignInStore) {
  const command = withAuthOptions(new Command().exitOverride().configureOutput({ writeErr: () => undefined }));
  const flags = command.parse(args, { from: 'user' }).opts<AuthFlags>();
  return { ...(await signInFrom({ ...flags, host }, store)), publicUrl: flags.publicUrl };
}

/** The real HTTP server under these flags, until the test ends. */
export async function guarded(args: string[], host = '127.0.0.1', store?: SignInStore) {
  const options = { host, port: 0, dev: false, isReady: () => true, handle: tellVisit };
  const server = await listen({ ...options, ...(await fromFlags(args, undefined, store)) });
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${new URL(server.url).port}`;
}

/** Keeps cookies and follows no redirect. Unlike fetch, it can set Host and repeat a header. */
export class Client {
  readonly cookies = new Map<string, string>();

  constructor(private readonly base: string) {}

  get cookie() {
    return [...this.cookies].map((pair) => pair.join('=')).join('; ');
  }

  send(path: string, { method, headers, body }: Sending = {}) {
    return new Promise<Answer>((resolve, reject) => {
      request(new URL(path, this.base), { method, headers: { cookie: this.cookie, ...headers } }, (response) => {
        for (const line of response.headers['set-cookie'] ?? []) {
          const [, name = '', value = ''] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
          this.cookies.set(name, value);
        }
        const { statusCode: status = 0, headers } = response;
        text(response).then((body) => resolve({ status, headers, body }), reject);
      })
        .on('error', reject)
        .end(body);
    });
  }

  /** The identity that a route would get, or the error's code. */
  async whoAmI(headers?: OutgoingHttpHeaders): Promise<unknown> {
    const { body } = await this.send('/api/v1/graph', { headers });
    const { identity, error } = JSON.parse(body) as { identity?: unknown; error?: { code: string } };
    return identity ?? error?.code;
  }

  /** Opens the endless stream. `ended` resolves when the server cuts it. */
  async openStream(headers?: Record<string, string>) {
    const response = await fetch(`${this.base}/api/v1/stream`, { headers: { cookie: this.cookie, ...headers } });
    return { status: response.status, ended: response.text().catch(() => 'cut') };
  }
}
