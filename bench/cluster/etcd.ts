import { once } from 'node:events';
import { connect, type ClientHttp2Session, type IncomingHttpHeaders } from 'node:http2';
import { getOrCreate } from '@/lib/k8s/collections';
import type { KubeObject } from '@/lib/k8s/identity';
import { pluralOf } from '@/lib/k8s/text';

export type Write = { type: 'put' | 'delete'; object: KubeObject };

/** etcd takes 128 operations and 1.5 MB in one request. */
const BATCH = { operations: 120, bytes: 400_000 };
const FOLDERS: Record<string, string> = {
  Node: 'minions',
  Ingress: 'ingress',
  Service: 'services/specs',
  CustomResourceDefinition: 'apiextensions.k8s.io/customresourcedefinitions',
};

function keyOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): string {
  const [group = ''] = apiVersion.split('/');
  const plural = pluralOf(kind.toLowerCase());
  const folder = FOLDERS[kind] ?? (group.endsWith('.example') ? `${group}/${plural}` : plural);
  return ['/registry', folder, namespace, name].filter((part) => part !== undefined).join('/');
}

/** Field numbers in etcd's rpc.proto. Its JSON gateway would nearly double its work, on the cores that are being measured. */
const FIELD = { key: 1, value: 2, put: 2, deleteRange: 3, success: 2 };
const LENGTH_DELIMITED = 2;

function field(number: number, ...parts: Buffer[]): Buffer {
  const head = [(number << 3) | LENGTH_DELIMITED];
  let length = parts.reduce((sum, part) => sum + part.length, 0);
  for (; length >= 0x80; length >>= 7) head.push((length & 0x7f) | 0x80);
  return Buffer.concat([Buffer.from([...head, length]), ...parts]);
}

function operationOf({ type, object }: Write): Buffer {
  const key = field(FIELD.key, Buffer.from(keyOf(object)));
  if (type === 'delete') return field(FIELD.success, field(FIELD.deleteRange, key));
  return field(FIELD.success, field(FIELD.put, key, field(FIELD.value, Buffer.from(JSON.stringify(object)))));
}

const sessions = new Map<string, ClientHttp2Session>();

/** One transaction, over gRPC. */
async function commit(etcd: string, operations: readonly Buffer[]): Promise<void> {
  // A failure also reaches the request.
  const open = (): ClientHttp2Session =>
    connect(etcd)
      .on('error', () => undefined)
      .on('close', () => sessions.delete(etcd));
  const session = getOrCreate(sessions, etcd, open);
  const message = Buffer.concat([Buffer.alloc(5), ...operations]);
  message.writeUInt32BE(message.length - 5, 1);
  const headers = { ':method': 'POST', ':path': '/etcdserverpb.KV/Txn', 'content-type': 'application/grpc' };
  const request = session.request({ ...headers, te: 'trailers' });
  let outcome: IncomingHttpHeaders = {};
  for (const event of ['response', 'trailers']) request.on(event, (told: IncomingHttpHeaders) => (outcome = told));
  await once(request.end(message).resume(), 'close');
  if (outcome['grpc-status'] !== '0') throw new Error(`etcd refused a write: ${String(outcome['grpc-message'])}`);
}

/** Writes beneath the API server, which serves the result as its own. No object may come twice. Gives the count. */
export async function writeToEtcd(etcd: string, writes: Iterable<Write>): Promise<number> {
  let [batch, bytes, count]: [Buffer[], number, number] = [[], 0, 0];
  let sending = Promise.resolve();
  for (const write of writes) {
    const operation = operationOf(write);
    batch.push(operation);
    bytes += operation.length;
    count++;
    if (batch.length < BATCH.operations && bytes < BATCH.bytes) continue;
    await sending;
    sending = commit(etcd, batch);
    [batch, bytes] = [[], 0];
  }
  await sending;
  if (batch.length > 0) await commit(etcd, batch);
  return count;
}

export function* puts(objects: Iterable<KubeObject>): Generator<Write> {
  for (const object of objects) yield { type: 'put', object };
}
