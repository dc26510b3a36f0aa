// What queries can read of the graph. Unless it says otherwise, an input's group is a namespace and its key an id.
import type { ObjectId } from '@/lib/k8s/identity';

/** An object's summary, or that there is no such object. */
export const SUMMARY = Symbol('summary');
/** A summary without its status-derived fields, so that status updates do not invalidate it. */
export const WIRING = Symbol('wiring');
export const BODY = Symbol('body');
export const EVENTS = Symbol('events');
/** Which objects name this one, in a reference or as their owner. */
export const NAMED_BY = Symbol('named by');
/** An object's desired state. An indexer invalidates it for the ids whose declaration may have changed. */
export const DECLARED = Symbol('declared');
/** The summaries of one kind, which is the key. */
export const LIST = Symbol('list');
/** The summaries of one kind in all namespaces. The group is the kind. */
export const KIND = Symbol('kind');
/** Which objects select those of one kind, which is the key. */
export const SELECTORS = Symbol('selectors');
/** Which objects send traffic out of their namespace. */
export const CROSS_NAMESPACE = Symbol('cross-namespace');
/** The list-watch status of a kind. The group is the kind. */
export const COVERAGE = Symbol('coverage');
export const SCHEMAS = Symbol('schemas');
/** The connection, and what could not be read. */
export const SOURCE = Symbol('source');

/** The namespace in an id. It runs for every read and write, so it does not parse the rest. */
export function groupOf(id: ObjectId): string {
  const start = id.indexOf('/', id.indexOf('/') + 1) + 1;
  return id.slice(start, id.indexOf('/', start));
}
