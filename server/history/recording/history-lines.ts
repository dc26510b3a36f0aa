import type { Scope } from '@/lib/k8s/scope';
import type { History } from '@/server/history/history';
import type { Marker } from '@/server/sources/recording/format';
import { Encoder } from './encoder';
import { ScopedEvents } from './scoped-events';

/** `namespaces`: those that the viewer knows of. */
export type Excerpt = { name: string; from: number; to: number; scope: Scope; namespaces: readonly string[] };

type TimedMarker = { at: number; marker: Marker };

/** The lines of a recording of one range of history, read from the store as they are taken. */
export async function* historyLines(history: History, excerpt: Excerpt): AsyncGenerator<string> {
  const { name, from, to, scope, namespaces } = excerpt;
  const encoder = new Encoder(from);
  const scoped = new ScopedEvents(scope, namespaces);
  const markers: TimedMarker[] = [{ at: from, marker: { type: 'ready' } }, ...(await gapMarkers(history, excerpt))];
  yield encoder.header(name);
  for await (const { at, event } of history.events(from, to)) {
    // A marker goes after the events with the same time, since changes found later are stored at the end of their gap.
    for (let next = markers[0]; next && next.at < at; next = markers[0]) {
      markers.shift();
      yield encoder.line(next.at, next.marker);
    }
    for (const part of scoped.of(event)) yield encoder.line(at, part);
  }
  for (const { at, marker } of markers) yield encoder.line(at, marker);
  yield encoder.line(to, { type: 'end' });
}

/** A broken watch needs no marker, since the coverage of its kind tells of it. */
async function gapMarkers(history: History, { from, to, scope }: Excerpt): Promise<TimedMarker[]> {
  return (await history.gaps(from, to, scope)).flatMap(({ reason, from: began, to: ended = Infinity }) => {
    if (reason === 'stale' || ended <= from || began >= to) return [];
    const gap: TimedMarker = { at: Math.max(began, from), marker: { type: 'gap', reason } };
    return ended > to ? [gap] : [gap, { at: ended, marker: { type: 'resume' } }];
  });
}
