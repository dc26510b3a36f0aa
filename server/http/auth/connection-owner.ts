// Which Unix user is at the other end of a loopback connection, by the socket tables that Linux has in /proc/net.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect, createServer, isIPv4, type AddressInfo, type Socket } from 'node:net';
import { endianness } from 'node:os';
import { getOrCreate } from '@/lib/k8s/collections';

/** The kernel returns a socket table in pages, and may skip a row when other sockets close in between. */
const TRIES = 3;
const COLUMN = { local: 1, remote: 2, uid: 7, inode: 9 };

/** Undefined if the other end is not on this Linux, as under WSL, or has been closed. */
export async function connectionOwner(socket: Socket): Promise<number | undefined> {
  const { remoteAddress = '', remotePort = 0, localAddress = '', localPort = 0 } = socket;
  const [clients, servers] = [spellings(remoteAddress, remotePort), spellings(localAddress, localPort)];
  for (let tries = 0; tries < TRIES && !socket.destroyed; tries++) {
    for (const table of ['tcp', 'tcp6']) {
      const text = await readTable(table);
      for (const row of clients.flatMap((client) => [...rowsWith(text, client)])) {
        const columns = row.trim().split(/\s+/);
        const isClient =
          clients.includes(columns[COLUMN.local] ?? '') && servers.includes(columns[COLUMN.remote] ?? '');
        // A socket that its process has closed has no inode, and is listed as root's.
        if (isClient && columns[COLUMN.inode] !== '0') return Number(columns[COLUMN.uid]);
      }
    }
  }
  return undefined;
}

/** The next read of each table, which all who ask before it begins share. One under way may lack their socket. */
const reads = new Map<string, { running: Promise<unknown>; next?: Promise<string> }>();

function readTable(table: string): Promise<string> {
  const read = getOrCreate(reads, table, () => ({ running: Promise.resolve() }));
  return (read.next ??= read.running.then(() => {
    const text = readFile(`/proc/net/${table}`, 'latin1').catch(() => '');
    [read.running, read.next] = [text, undefined];
    return text;
  }));
}

/** Tests the lookup on a connection to this process, since some sandboxes have missing or empty socket tables. */
export async function canTellConnectionOwner(host: string): Promise<boolean> {
  if (process.platform !== 'linux') return false;
  const server = createServer();
  const sockets: Socket[] = [];
  try {
    await once(server.listen(0, host), 'listening');
    const { address, port } = server.address() as AddressInfo;
    sockets.push(connect(port, address).on('error', (error) => server.emit('error', error)));
    const [accepted] = (await once(server, 'connection')) as [Socket];
    sockets.push(accepted);
    return (await connectionOwner(accepted)) === process.geteuid?.();
  } catch {
    return false;
  } finally {
    for (const socket of sockets) socket.destroy();
    server.close();
  }
}

function* rowsWith(table: string, address: string): Generator<string> {
  for (let at = table.indexOf(address); at !== -1; at = table.indexOf(address, at + 1)) {
    yield table.slice(table.lastIndexOf('\n', at) + 1, table.indexOf('\n', at));
  }
}

/** Includes the IPv4-mapped IPv6 form of an IPv4 address, which clients such as Java's use. */
function spellings(address: string, port: number): string[] {
  const ipv4 = address.replace(/^::ffff:/, '');
  const bytes = isIPv4(ipv4) ? Buffer.from(ipv4.split('.').map(Number)) : undefined;
  // The only IPv6 address of loopback is ::1.
  const forms = bytes
    ? [bytes, Buffer.concat([Buffer.alloc(10), Buffer.alloc(2, 0xff), bytes])]
    : address === '::1'
      ? [Buffer.concat([Buffer.alloc(15), Buffer.of(1)])]
      : [];
  return forms.map((form) => {
    const words = endianness() === 'LE' ? form.swap32() : form;
    return `${words.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
  });
}
