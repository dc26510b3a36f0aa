import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A TCP proxy in front of PostgreSQL. Once cut, it closes and resets new connections in turn, as a load balancer may. */
export async function linkTo(target: string): Promise<{ url: string; cut: () => void; refused: () => number }> {
  const url = new URL(target);
  const { hostname: host, port } = url;
  const sockets = new Set<Socket>();
  let [isCut, refused] = [false, 0];
  const server = createServer((client) => {
    client.on('error', () => undefined);
    if (isCut) {
      client.once('data', () => (refused++ % 2 === 0 ? client.end() : client.resetAndDestroy()));
      return;
    }
    const upstream = connect(Number(port), host).on('error', () => client.destroy());
    client.pipe(upstream).pipe(client);
    sockets.add(client).add(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = (): void => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  url.port = String((server.address() as AddressInfo).port);
  return { url: url.href, cut, refused: () => refused };
}
