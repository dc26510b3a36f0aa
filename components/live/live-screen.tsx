'use client';
import { skipToken, useQuery, useQueryClient } from '@tanstack/react-query';
import { createContext, use, useEffect, type ReactNode } from 'react';
import { PAGES } from '@/components/navigation/pages';
import { useLocation } from '@/components/navigation/use-location';
import type { MapView } from '@/lib/views/map/map-view';
import { followScreen, KEYS, type HeldScreen, type HeldStatus, type Link } from './follow-screen';
import { usePageVisible } from './use-page-visible';

const Following = createContext<{ view: string; cluster?: string }>({ view: '' });

/** Opens the tab's one stream, for the screen in the URL. */
export function LiveScreen({ children }: { children: ReactNode }): ReactNode {
  const client = useQueryClient();
  const location = useLocation();
  const isVisible = usePageVisible();
  const page = PAGES.find(({ path }) => path === location.pathname);
  const params = {
    view: page?.view ?? 'frame',
    ...Object.fromEntries(['namespace', ...(page?.params ?? [])].map((name) => [name, location.get(name)])),
  };
  const cluster = location.get('cluster');
  const selected = location.get('selected');
  const at = location.get('at');
  // The selection, time, scroll position and walkthrough step are not in the cache key, so changing them does not
  // remount the page.
  const view = location.to('', { ...params, row: undefined, step: undefined, at: undefined });
  const url = location.to('/api/v1/stream', { ...params, selected });
  useEffect(() => {
    if (!isVisible) return;
    const stopping = new AbortController();
    void followScreen(client, { url, view, cluster, selected, at }, stopping.signal);
    return () => stopping.abort();
  }, [client, isVisible, url, view, cluster, selected, at]);
  // Views cached for Back belong to the previous `at=`, so drop them when it changes.
  useEffect(
    () => client.removeQueries({ queryKey: KEYS.screens, predicate: (query) => query.getObserversCount() === 0 }),
    [client, at],
  );
  return <Following value={{ view, cluster }}>{children}</Following>;
}

/** Shows a map that does not come from the stream. `name` must be unique to the map. */
export function FixedMap({ name, map, children }: { name: string; map: MapView; children: ReactNode }): ReactNode {
  const { cluster } = use(Following);
  useQuery({ queryKey: KEYS.screen(name), queryFn: skipToken, initialData: { map }, gcTime: 0 });
  return <Following value={{ view: name, cluster }}>{children}</Following>;
}

/** A key for the current view. It does not change with the selection or the time. */
export function useViewKey(): string {
  return use(Following).view;
}

/** Selects part of the screen, and re-renders only when that part changes. Undefined until the screen has loaded. */
export function useScreen<T>(select: (screen: HeldScreen) => T): T | undefined {
  return useQuery<HeldScreen, Error, T>({ queryKey: KEYS.screen(useViewKey()), queryFn: skipToken, select }).data;
}

/** Whether the screen still shows another time than the `at=` in the URL. */
export function useIsOtherMoment(): boolean {
  const at = useLocation().get('at');
  return useScreen(({ askedAt }) => askedAt !== at) ?? false;
}

export function useSourceStatus(): HeldStatus | undefined {
  return useQuery<HeldStatus>({ queryKey: KEYS.status(use(Following).cluster), queryFn: skipToken }).data;
}

export function useLink(): Link | undefined {
  return useQuery<Link>({ queryKey: KEYS.link, queryFn: skipToken }).data;
}
