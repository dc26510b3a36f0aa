import type { SourceEvent } from '@/lib/k8s/source-event';
import { NOW } from '@/lib/testing/cluster';
import type { Emit, Source } from '@/server/sources/source';

/** A source that says what the test tells it to, once its engine has started. */
export function manualSource(now: () => number = () => NOW) {
  let send: Emit = () => {
    throw new Error('The engine has not started.');
  };
  const source: Source = {
    info: { type: 'cluster', name: 'manual' },
    now,
    run: (emit) => Promise.resolve(void (send = emit)),
  };
  return { source, emit: (event: SourceEvent, json?: string) => send(event, json) };
}
