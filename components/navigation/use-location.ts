'use client';
import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { useMemo } from 'react';
import { parseId, type ObjectId } from '@/lib/k8s/identity';

type Params = Record<string, string | number | undefined>;

/** Everything on screen is in the URL. This reads it, and makes the URLs of other screens. */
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

/** The parameters that follow a person from page to page. `home` is the cluster that was left for the demo. */
const KEPT = ['cluster', 'at', 'home'];

export function hrefOf(pathname: string, params: Params): string {
  const pairs = Object.entries(params).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  // Slashes are legal in a query, and ids read better with them.
  const query = new URLSearchParams(pairs).toString().replaceAll('%2F', '/');
  return query === '' ? pathname : `${pathname}?${query}`;
}

export function useLocation(): Location {
  const pathname = usePathname();
  const params = useSearchParams();
  const router = useRouter();
  return useMemo(() => {
    const get = (name: string): string | undefined => params.get(name) || undefined;
    const kept = Object.fromEntries(KEPT.map((name) => [name, get(name)]));
    const to = (path: string, more: Params = {}): string =>
      // Whoever reads the map as a list does so at every level.
      hrefOf(path, { ...kept, as: path === pathname ? get('as') : undefined, ...more });
    const focus = get('focus');
    return {
      pathname,
      params,
      get,
      namespace: (focus === undefined ? undefined : parseId(focus).namespace) ?? get('namespace'),
      with: (changes) => hrefOf(pathname, { ...Object.fromEntries(params), ...changes }),
      to,
      toObject: (id) => to('/map', { focus: id, selected: id }),
      go: (href, options) => {
        // Within a page all data comes from the stream, so the server has nothing to render.
        if (href.split('?')[0] === pathname) history[options?.replace ? 'replaceState' : 'pushState'](null, '', href);
        else router.push(href);
      },
    };
  }, [pathname, params, router]);
}
