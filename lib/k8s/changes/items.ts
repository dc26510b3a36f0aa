// History stores versions of items. An item is an object, keyed by its id, or other source data such as coverage.
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import type { SourceEvent } from '@/lib/k8s/source-event';

/** The keys of all items but objects begin with this, and their values are source events. */
const NOT_AN_OBJECT = '#';
export const COVERAGE_PREFIX = `${NOT_AN_OBJECT}coverage `;

export function isObjectKey(key: string): boolean {
  return !key.startsWith(NOT_AN_OBJECT);
}

/** Events with the same key replace one another. */
export function keyOf(event: SourceEvent): string {
  switch (event.type) {
    case 'upsert':
      return idOf(event.object);
    case 'delete':
      return event.id;
    case 'coverage':
      return `${COVERAGE_PREFIX}${event.coverage.kind} ${event.coverage.namespace ?? '*'}`;
    case 'schema':
      return `${NOT_AN_OBJECT}schema ${event.apiVersion}`;
    case 'unreadable':
      return `${NOT_AN_OBJECT}unreadable ${event.problem.message}`;
    case 'connection':
    case 'desired':
      return `${NOT_AN_OBJECT}${event.type}`;
  }
}

/** Undefined when the event ends its item. A `desired` event must hold all that is desired, not what changed. */
export function valueOf(event: SourceEvent): object | undefined {
  if (event.type === 'upsert') return event.object;
  return event.type === 'delete' || (event.type === 'coverage' && event.coverage.status === 'removed')
    ? undefined
    : event;
}

/** The source event that takes an item from one value to the next. */
export function eventBetween(key: string, before: Json | undefined, after: Json | undefined): SourceEvent | undefined {
  if (isObjectKey(key)) {
    return after === undefined ? { type: 'delete', id: key } : { type: 'upsert', object: after as KubeObject };
  }
  const [old, now] = [before, after] as (SourceEvent | undefined)[];
  if (old?.type === 'desired') {
    const { changed = [], problems = [] } = now?.type === 'desired' ? now : {};
    const kept = new Set(changed.map(({ object }) => idOf(object)));
    const removed = old.changed.map(({ object }) => idOf(object)).filter((id) => !kept.has(id));
    return { type: 'desired', changed, removed, problems };
  }
  if (now === undefined && old?.type === 'coverage') {
    return { type: 'coverage', coverage: { ...old.coverage, status: 'removed' } };
  }
  return now;
}
