import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import type { Duplex } from 'node:stream';
import { HttpError } from '@/lib/api/http-error';

const MOST_URL_BYTES = 8 * 1024;
const MOST_STREAMS = 1000;
/** Stops one viewer from using up all the streams. */
const MOST_STREAMS_PER_USER = 200;

export const STREAM_PATH = /^\/api\/v1\/(stream|logs)$/;
const TOO_LONG = `A URL may have at most ${MOST_URL_BYTES / 1024} KiB`;

/** Bounds what clients can make one server parse and hold. */
export class RequestLimits {
  private readonly streams = new Set<{ user?: string }>();

  /** Throws for a request that exceeds a limit. A stream counts until its connection closes. */
  admit({ url = '' }: IncomingMessage, response: ServerResponse, user: string | undefined): void {
    if (url.length > MOST_URL_BYTES) throw new HttpError(414, 'query-too-long', `${TOO_LONG}. Ask for less at once.`);
    // Normalized as Next's router does, so that another spelling of a path cannot evade the stream limit.
    const path = unescape(new URL(`http://localhost/${url.replace(/^\//, '')}`).pathname);
    if (!STREAM_PATH.test(path) || response.closed) return;
    const limit = this.limitReachedBy(user);
    if (limit !== undefined) {
      response.setHeader('Retry-After', 5);
      const rule = `Driftmap serves ${limit} at once, pages and logs together`;
      throw new HttpError(
        429,
        'too-many-streams',
        `Too many live views are open. ${rule}. This one opens when another closes.`,
      );
    }
    const stream = { user };
    this.streams.add(stream);
    response.once('close', () => this.streams.delete(stream));
  }

  private limitReachedBy(user: string | undefined): string | undefined {
    if (this.streams.size >= MOST_STREAMS) return MOST_STREAMS.toLocaleString('en-US');
    const own = user === undefined ? [] : [...this.streams].filter((stream) => stream.user === user);
    return own.length >= MOST_STREAMS_PER_USER ? `each user ${MOST_STREAMS_PER_USER}` : undefined;
  }
}

/** Answers a request that Node cannot parse. Node's own response would not give the reason. */
export function refuseUnparsed({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  const [reason, refusal] =
    code === 'HPE_HEADER_OVERFLOW'
      ? [
          'Request Header Fields Too Large',
          new HttpError(431, 'query-too-long', `${TOO_LONG}, and 16 KiB with all headers and cookies.`),
        ]
      : ['Bad Request', new HttpError(400, 'bad-request', 'The request is not valid HTTP, or came too slowly.')];
  const head = `HTTP/1.1 ${refusal.status} ${reason}\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n`;
  if (socket.writable) socket.write(head + JSON.stringify(refusal.body));
  socket.destroy();
}
