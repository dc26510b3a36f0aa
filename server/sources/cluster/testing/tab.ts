import { createParser } from 'eventsource-parser';
import type { Screen } from '@/lib/api/screen';
import type { StreamEvents } from '@/lib/api/stream';
import { EVERYTHING } from '@/lib/k8s/scope';
import { applyDelta } from '@/lib/views/delta';
import type { ScreenQuery } from '@/lib/views/screen-query';
import type { LiveViews } from '@/server/engine/live-views';
import { screenStream } from '@/server/http/screen-stream';

/** What a browser tab knows: the server-sent events of one screen, and nothing else. */
export class Tab {
  screen?: Screen;
  readonly statuses: StreamEvents['coverage'][] = [];
  /** The name and size of each event that was read. */
  readonly events: { name: string; bytes: number }[] = [];
  private readonly response: Response;

  /** Connects, and reads nothing until it is told to. */
  constructor(
    views: LiveViews,
    readonly query: ScreenQuery,
  ) {
    this.response = screenStream((viewer) => views.subscribe(EVERYTHING, query, viewer), new AbortController().signal);
  }

  get status() {
    return this.statuses.at(-1);
  }

  get light() {
    return this.status?.light;
  }

  /** As "core/Pod stale", for the whole cluster. */
  get blindSpots() {
    return (this.status?.blindSpots ?? []).flatMap(({ kind, namespace, status }) =>
      namespace ? [] : `${kind} ${status}`,
    );
  }

  read() {
    const parser = createParser({
      onEvent: ({ event: name = '', data }) => {
        this.events.push({ name, bytes: data.length });
        if (name === 'snapshot') this.screen = JSON.parse(data) as Screen;
        if (name === 'delta') this.screen = applyDelta(this.screen!, JSON.parse(data) as StreamEvents['delta']);
        if (name === 'coverage') this.statuses.push(JSON.parse(data) as StreamEvents['coverage']);
      },
    });
    const sink = new WritableStream<string>({ write: (text) => parser.feed(text) });
    void this.response.body!.pipeThrough(new TextDecoderStream()).pipeTo(sink);
    return this;
  }
}
