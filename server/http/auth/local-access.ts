import type { Socket } from 'node:net';
import { join } from 'node:path';
import { HttpError } from '@/lib/api/http-error';
import { durationOf, LONGEST_WAIT } from '@/lib/k8s/duration';
import { loadSecretFile } from '@/server/platform/secret-file';
import { canTellConnectionOwner, connectionOwner } from './connection-owner';
import { sendLocalRefusalPage } from './pages';
import { redirect, returnPathOf } from './return-path';
import { isSameSecret, randomSecret } from './secrets';
import { Sessions } from './sessions';
import { bearerOf, isForPage, type Exchange } from './sign-in';

const KEY_FILE = 'access.key';
const KEY_PARAMETER = 'key';
const ROOT = 0;

/** Without a sign-in, lets in only the user who started Driftmap: by the owner of the connection, or else by a key. */
export class LocalAccess {
  private readonly sessions = new Sessions({ maxAgeMs: durationOf(LONGEST_WAIT), publicUrl: undefined });
  private readonly owners = new WeakMap<Socket, Promise<number | undefined>>();
  private singleUseKey?: string;

  private constructor(
    private readonly key: string,
    /** False if the key could not be saved in the data folder. */
    private readonly isKept: boolean,
    private readonly knowsOwners: boolean,
  ) {}

  static async open(dataDir: string, host: string): Promise<LocalAccess> {
    const fresh = randomSecret();
    const kept = await loadSecretFile(join(dataDir, KEY_FILE), Buffer.from(fresh)).catch(() => undefined);
    return new LocalAccess(kept?.toString() ?? fresh, kept !== undefined, await canTellConnectionOwner(host));
  }

  printedLink(url: string): string {
    return this.knowsOwners ? url : `${url}/?${KEY_PARAMETER}=${this.key}`;
  }

  /** Other users can read a browser's command line, so the key in this link works only once. */
  openedLink(url: string): string {
    return this.knowsOwners ? url : `${url}/?${KEY_PARAMETER}=${(this.singleUseKey = randomSecret())}`;
  }

  /** False if a response has already been sent. Throws an HttpError for a refused API client. */
  async admits(exchange: Exchange): Promise<boolean> {
    const { request, response, query } = exchange;
    if (isForPage(request) && this.takeKey(query.get(KEY_PARAMETER))) {
      // The cookie holds a session id instead of the key, since browsers send cookies to every port of this host.
      await this.sessions.begin(exchange);
      const url = new URL(request.url ?? '/', 'http://localhost');
      url.searchParams.delete(KEY_PARAMETER);
      redirect(response, returnPathOf(url.pathname + url.search));
      return false;
    }
    if ((await this.sessions.visitOf(request)) || isSameSecret(bearerOf(request) ?? '', this.key)) return true;
    if (await this.isOwners(request.socket)) return true;

    const refusal = `This Driftmap is only for the user who started it. ${this.wayIn()}`;
    response.setHeader('WWW-Authenticate', 'Bearer realm="Driftmap"');
    if (!isForPage(request)) throw new HttpError(401, 'other-user', refusal);
    sendLocalRefusalPage(exchange, this.wayIn());
    return false;
  }

  private takeKey(given: string | null): boolean {
    if (given === null) return false;
    if (this.singleUseKey === undefined || !isSameSecret(given, this.singleUseKey))
      return isSameSecret(given, this.key);
    this.singleUseKey = undefined;
    return true;
  }

  private async isOwners(socket: Socket): Promise<boolean> {
    if (!this.knowsOwners) return false;
    const owner = this.owners.get(socket) ?? connectionOwner(socket);
    this.owners.set(socket, owner);
    return [process.geteuid?.(), ROOT].includes((await owner) ?? NaN);
  }

  private wayIn(): string {
    const first = this.knowsOwners ? 'connect as that user' : 'open the link that it printed at the start';
    const withKey = `Or take the key from ${KEY_FILE} in its data folder: a browser adds ?${KEY_PARAMETER}=KEY to the address, and a program sends "Authorization: Bearer KEY".`;
    return `If that is you, ${first}. ${this.isKept ? `${withKey} ` : ''}To share it, start it with --auth.`;
  }
}
