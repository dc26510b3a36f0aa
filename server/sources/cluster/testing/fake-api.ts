import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Clock } from '@/server/platform/timing';

type Stored = { metadata: { name: string; namespace: string; uid: string; resourceVersion: string } };
type Change = { plural: string; type: string; object: Stored };
type FakeKind = { group: string; kind: string; version?: string; verbs?: string[] };
type OpenWatch = { call: Call; from: number; isSilent: boolean };

export type Call = {
  verb: 'discover' | 'list' | 'watch';
  plural: string;
  namespace?: string;
  path: string;
  query: URLSearchParams;
  at: number;
  response: ServerResponse;
};

export const POD: FakeKind = { group: '', kind: 'Pod' };

export function status(code: number, message = 'no') {
  return { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message };
}

export function refuse({ response }: Call, code: number, headers = {}, message?: string) {
  response.writeHead(code, headers).end(JSON.stringify(status(code, message)));
}

const pluralOf = ({ kind }: FakeKind) => `${kind.toLowerCase()}s`;

/** Discovery, paged lists and watches of namespaced kinds, for the faults that a real API server cannot be made to show. */
export class FakeApi {
  readonly calls: Call[] = [];
  readonly watches = new Set<OpenWatch>();
  private faults: { matches: (call: Call) => boolean; answer: (call: Call) => void; times: number }[] = [];
  private history: Change[] = [];
  private deadSockets = new Set<Socket>();
  private readonly usedSockets = new Set<Socket>();

  constructor(
    private readonly clock: Clock,
    public kinds: FakeKind[],
  ) {}

  /** Answers the matching calls in another way. Returns a function that ends the fault. */
  fault(matches: (call: Call) => boolean, answer: (call: Call) => void, times = Infinity) {
    const fault = { matches, answer, times };
    this.faults.push(fault);
    return () => void (fault.times = 0);
  }

  get faultsLeft() {
    return this.faults.filter(({ times }) => times > 0).length;
  }

  put(plural: string, name: string, { namespace = 'default', uid = `uid-${name}` } = {}) {
    this.record(plural, 'MODIFIED', { name, namespace, uid });
  }

  remove(plural: string, name: string) {
    this.record(plural, 'DELETED', { name, namespace: 'default', uid: `uid-${name}` });
  }

  /** Goes back in history, as a restore from a backup does. Open watches are not told. */
  rewindTo(resourceVersion: number) {
    this.history.length = resourceVersion;
  }

  /** The open watches carry nothing more, and never end. */
  silence() {
    for (const watch of this.watches) watch.isSilent = true;
  }

  /** No connection so far answers again, idle or not. New ones do. */
  blackHole() {
    this.deadSockets = new Set(this.usedSockets);
    this.silence();
  }

  send(event: object) {
    for (const { call } of this.watches) call.response.write(`${JSON.stringify(event)}\n`);
  }

  cutWatches() {
    for (const { call } of this.watches) call.response.destroy();
    this.watches.clear();
  }

  objects(plural: string) {
    const objects = new Map<string, Stored>();
    for (const { type, object } of this.history.filter((change) => change.plural === plural)) {
      const key = `${object.metadata.namespace}/${object.metadata.name}`;
      if (type === 'DELETED') objects.delete(key);
      else objects.set(key, object);
    }
    return [...objects.keys()].sort().map((key) => objects.get(key)!);
  }

  readonly handle = (request: IncomingMessage, response: ServerResponse) => {
    const { pathname: path, searchParams: query } = new URL(request.url!, 'http://127.0.0.1');
    const [, namespace, plural = ''] = /^\/(?:api|apis\/[^/]+)\/v\d(?:\/namespaces\/([^/]+))?\/(\w+)$/.exec(path) ?? [];
    const verb = plural === '' ? 'discover' : query.has('watch') ? 'watch' : 'list';
    const call: Call = { verb, plural, namespace, path, query, response, at: this.clock.now() };
    this.calls.push(call);
    this.usedSockets.add(request.socket);
    if (this.deadSockets.has(request.socket)) return;
    const fault = this.faults.find(({ matches, times }) => times > 0 && matches(call));
    if (fault) {
      fault.times--;
      fault.answer(call);
    } else if (verb === 'discover') response.end(JSON.stringify(this.discovery(path)));
    else if (!this.kinds.some((kind) => pluralOf(kind) === plural)) refuse(call, 404);
    else this[verb](call);
  };

  /** In the format of servers before 1.27. The lab speaks the newer one. */
  private discovery(path: string) {
    if (path === '/api') return { kind: 'APIVersions', versions: ['v1'] };
    if (path === '/apis') {
      const versions = new Map(this.kinds.map(({ group, version = 'v1' }) => [group, version]));
      versions.delete('');
      return { groups: [...versions].map(([name, version]) => ({ name, versions: [{ version }] })) };
    }
    const group = path.startsWith('/apis/') ? path.split('/')[2] : '';
    const resources = this.kinds
      .filter((kind) => kind.group === group)
      .map((kind) => ({ verbs: ['list', 'watch'], ...kind, name: pluralOf(kind), namespaced: true }));
    return { resources };
  }

  list({ plural, namespace, query, response }: Call) {
    const all = this.objects(plural).filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    const start = Number(query.get('continue'));
    const end = start + Number(query.get('limit'));
    const metadata = { resourceVersion: String(this.history.length), continue: end < all.length ? String(end) : '' };
    response.end(JSON.stringify({ kind: 'List', metadata, items: all.slice(start, end) }));
  }

  private watch(call: Call) {
    const watch = { call, from: Number(call.query.get('resourceVersion')), isSilent: false };
    this.watches.add(watch);
    const cancel = this.clock.after(Number(call.query.get('timeoutSeconds')) * 1000, () => {
      if (watch.isSilent) return;
      this.watches.delete(watch);
      call.response.end();
    });
    call.response.on('close', cancel).on('close', () => this.watches.delete(watch));
    call.response.flushHeaders();
    for (const change of this.history) this.deliver(watch, change);
  }

  private record(plural: string, type: string, identity: { name: string; namespace: string; uid: string }) {
    const metadata = { ...identity, resourceVersion: String(this.history.length + 1) };
    const change = { plural, type, object: { metadata } };
    this.history.push(change);
    for (const watch of this.watches) this.deliver(watch, change);
  }

  private deliver({ call, from, isSilent }: OpenWatch, { plural, type, object }: Change) {
    const { namespace, resourceVersion } = object.metadata;
    if (isSilent || plural !== call.plural || Number(resourceVersion) <= from) return;
    if ((call.namespace ?? namespace) === namespace) call.response.write(`${JSON.stringify({ type, object })}\n`);
  }
}
