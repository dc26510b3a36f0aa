import { once } from 'node:events';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Lab } from '@/lab/lab';

/** Runs `use` with the URL of a proxy to the lab's API server that puts every write under one field manager. */
export async function asManager<T>(lab: Lab, manager: string, use: (server: string) => Promise<T>): Promise<T> {
  const proxy = createServer(lab.servingPair(), (incoming, outgoing) => {
    const [pathname = '', query] = (incoming.url ?? '').split('?');
    const parameters = new URLSearchParams(query);
    if (parameters.has('fieldManager')) parameters.set('fieldManager', manager);
    // Without that parameter, the API server goes by the user agent.
    const headers = { ...incoming.headers, 'user-agent': manager };
    const options = {
      method: incoming.method,
      path: `${pathname}?${parameters.toString()}`,
      headers,
      ca: lab.client.authority,
    };
    const forwarded = request(lab.server, options, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
    outgoing.on('close', () => outgoing.writableEnded || forwarded.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use(`https://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  } finally {
    proxy.close().closeAllConnections();
  }
}
