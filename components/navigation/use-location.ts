'use client';
import { createContext, use } from 'react';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { navigate } from './history';

type Params = Record<string, string | number | undefined>;

/** All UI state is in the URL. A Location reads that state and builds the URLs of other screens. */
export type Location = {
  pathname: string;
  params: URLSearchParams;
  get(name: string): string | undefined;
  /** The namespace being looked at, whether it is chosen or follows from the focus. */
  namespace: string | undefined;
  /** This page with some parameters changed; undefined removes one. */
  with(changes: Params): string;
  /** Another page or API route, on the same cluster. */
  to(pathname: string, params?: Params): string;
  /** The map around an object, with the inspector on it. */
  toObject(id: ObjectId): string;
  go(href: string, options?: { replace: boolean }): void;
};

/** The parameters that are kept from page to page. `home` is the cluster from which the user opened the demo. */
const KEPT = ['cluster', 'at', 'home'];

/** The inspector's parameters for the selected object, which are cleared when the selection changes. */
const OF_ONE_OBJECT: Params = Object.fromEntries(
  ['unfold', 'pod', 'container', 'previous', 'find'].map((name) => [name, undefined]),
);

export function hrefOf(pathname: string, params: Params): string {
  const pairs = Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  // Slashes are legal in a query, and ids read better with them.
  const query = new URLSearchParams(pairs).toString().replaceAll('%2F', '/');
  return query === '' ? pathname : `${pathname}?${query}`;
}

export function locationAt(pathname: string, params: URLSearchParams): Location {
  const get = (name: string): string | undefined => params.get(name) || undefined;
  const kept = Object.fromEntries(KEPT.map((name) => [name, get(name)]));
  const to = (path: string, more: Params = {}): string =>
    // The list form of the map is kept when moving between map levels.
    hrefOf(path, { ...kept, as: path === pathname ? get('as') : undefined, ...more });
  const focus = get('focus');
  return {
    pathname,
    params,
    get,
    namespace: (focus === undefined ? undefined : parseId(focus).namespace) ?? get('namespace'),
    with: (changes) => {
      const isOtherObject = 'selected' in changes && changes.selected !== get('selected');
      return hrefOf(pathname, { ...Object.fromEntries(params), ...(isOtherObject && OF_ONE_OBJECT), ...changes });
    },
    to,
    toObject: (id) => to('/map', { focus: id, selected: id }),
    go: navigate,
  };
}

export const LocationContext = createContext(locationAt('/', new URLSearchParams()));

export function useLocation(): Location {
  return use(LocationContext);
}
