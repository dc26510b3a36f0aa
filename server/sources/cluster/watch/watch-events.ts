import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';
import { ApiError, parseJson, TransportError } from '@/server/sources/cluster/connect/errors';
import { headOf, identify, type ItemType, type Received } from './items';
import type { Item } from './list-text';
import { supersededIn } from './superseded';
import type { WatchText } from './watch-text';

/** In events. A short batch is soon read, so nothing in it is worth losing. */
const BACKLOG = { least: 16, worthSkipping: 100 };
/** How the API server begins an event of a built-in kind. */
const EVENT_OPENING = /^\{"type":"(\w+)","object":\{"kind":"(\w+)","apiVersion":"([^"]+)",/;

/** `hasBacklog`: many more events have arrived and wait. */
export type WatchEvent = { resourceVersion?: string; hasBacklog: boolean } & (
  ({ type: 'upsert' | 'delete' } & Received) | { type: 'bookmark' | 'skipped' }
);
/** The events that had arrived at one moment. `isAll`: no more were held back at the server. */
export type WatchBatch = { events: Iterable<WatchEvent>; isAll: boolean };

/** Reads the lines of one watch request as events. */
export class WatchEvents {
  private readonly head: string;

  constructor(
    private readonly text: WatchText,
    private readonly type: ItemType,
    private readonly maySkip: () => boolean,
  ) {
    this.head = headOf(type);
  }

  async *batches(): AsyncGenerator<WatchBatch> {
    for await (const { lines, isAll } of this.text.batches()) yield { isAll, events: this.events(lines) };
  }

  private *events(lines: readonly Buffer[]): Generator<WatchEvent> {
    const { text, maySkip } = this;
    let superseded: Set<Buffer> | undefined;
    for (const [index, bytes] of lines.entries()) {
      const hasBacklog = lines.length - index + text.waiting > BACKLOG.least;
      if (lines.length >= BACKLOG.worthSkipping && maySkip() && (superseded ??= supersededIn(lines)).has(bytes)) {
        yield { type: 'skipped', hasBacklog };
        continue;
      }
      const line = bytes.toString();
      if (line.trim() === '') continue;
      const { type, ...item } = this.readEvent(line);
      const body = new Field(item.value);
      if (type === 'ERROR') throw new ApiError(body.get('code').number ?? 500, body.value);
      const place = { resourceVersion: body.get('metadata', 'resourceVersion').string, hasBacklog };
      const received = type === 'BOOKMARK' ? undefined : identify(item, this.type);
      if (received) yield { type: type === 'DELETED' ? 'delete' : 'upsert', ...received, ...place };
      else if (type === 'BOOKMARK') yield { type: 'bookmark', ...place };
      else throw new TransportError('MALFORMED', 'the answer is not a watch event');
    }
  }

  private readEvent(line: string): Item & { type?: string } {
    const [opening, type, kind, apiVersion] = EVENT_OPENING.exec(line) ?? [];
    if (opening !== undefined && kind === this.type.kind && apiVersion === this.type.apiVersion) {
      const json = this.head + line.slice(opening.length, -1);
      const value = tryParseJson(json);
      if (value !== undefined) return { type, value, json };
    }
    const event = new Field(parseJson(line));
    return { type: event.get('type').string, value: event.get('object').value };
  }
}
