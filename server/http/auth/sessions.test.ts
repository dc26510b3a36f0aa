import { IncomingMessage, ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { identityOf } from './identity';
import { Sessions } from './sessions';
import type { Exchange } from './sign-in';

/** Gives a request that carries the new session's cookie. */
async function signIn(sessions: Sessions, user: string): Promise<IncomingMessage> {
  const request = new IncomingMessage(new Socket());
  const response = new ServerResponse(request);
  await sessions.begin({ request, response } as Exchange, identityOf(user, []));
  request.headers.cookie = String(response.getHeader('set-cookie')).split(';')[0];
  return request;
}

it('ends a session whose time passed while the machine slept', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const sessions = new Sessions({ maxAgeMs: 1000, publicUrl: undefined });
  const request = await signIn(sessions, 'ann');
  const visit = await sessions.visitOf(request);
  vi.setSystemTime(Date.now() + 1001);
  expect([await sessions.visitOf(request), visit?.ended.aborted]).toEqual([undefined, true]);
});

it("makes room for a user's 21st session among that user's own", async () => {
  const sessions = new Sessions({ maxAgeMs: 60_000, publicUrl: undefined });
  const requests = await Promise.all(['bob', ...Array<string>(21).fill('ann')].map((user) => signIn(sessions, user)));
  const visits = await Promise.all(requests.map((request) => sessions.visitOf(request)));
  expect(visits.flatMap((visit, index) => (visit ? [] : [index]))).toEqual([1]);
});
