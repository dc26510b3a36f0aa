'use client';
import {
  keepPreviousData,
  useInfiniteQuery,
  useQuery,
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useEffect, useRef, useSyncExternalStore } from 'react';
import { everySecond } from '@/components/live/age';
import { getJson } from '@/components/live/api';
import { presentOf, type HeldStatus } from '@/components/live/follow-screen';
import { useSourceStatus } from '@/components/live/live-screen';
import { useLocation } from '@/components/navigation/use-location';
import { formatTime } from '@/lib/k8s/text';
import type { IncidentPage, StoredIncident } from '@/lib/views/timeline/incidents';
import type { ChangePage, Timeline } from '@/lib/views/timeline/timeline';

/** The least interval between refetches, since a busy cluster changes constantly. */
const REST_MS = 600;
const MOST_INCIDENTS = 500;

/** The parameters of a history route. `reach` stands for a `from` that far before the present. */
export type Filter = { reach?: number } & Record<string, string | number | undefined>;
export type Pages<Page> = UseInfiniteQueryResult<InfiniteData<Page>>;

/** The browser's time stands in until the source has answered. */
function presentOrNow(status: HeldStatus | undefined): number {
  return status ? presentOf(status) : Date.now();
}

/** The source's present, to the second, whatever moment is shown. */
export function usePresent(): number {
  const status = useSourceStatus();
  return useSyncExternalStore(
    everySecond,
    () => Math.floor(presentOrNow(status) / 1000) * 1000,
    () => 0,
  );
}

/** `reach` is converted to a time only when fetching, so that the query key is stable as time passes. */
function useRoute(route: string, { reach, ...params }: Filter): { key: unknown[]; url: (more?: Filter) => string } {
  const location = useLocation();
  const status = useSourceStatus();
  const urlWith = (more?: Filter): string => location.to(`/api/v1/${route}`, { ...params, ...more, at: undefined });
  return {
    key: [urlWith(), reach],
    url: (more) => urlWith(reach === undefined ? more : { from: formatTime(presentOrNow(status) - reach), ...more }),
  };
}

/** Refetches when the stream reports a change, after any request in flight has finished. */
function useFreshness(
  { isFetching, refetch }: { isFetching: boolean; refetch: () => Promise<unknown> },
  isLive: boolean,
): void {
  const history = useSourceStatus()?.history;
  const version = `${history?.revision} ${history?.to}`;
  const asked = useRef(version);
  const latest = useRef(version);
  const timer = useRef<number>(undefined);
  useEffect(() => {
    latest.current = version;
    if (!isLive || isFetching || asked.current === version) return;
    timer.current ??= window.setTimeout(() => {
      timer.current = undefined;
      asked.current = latest.current;
      void refetch();
    }, REST_MS);
  }, [version, isLive, isFetching, refetch]);
  useEffect(
    () => () => {
      clearTimeout(timer.current);
      timer.current = undefined;
    },
    [],
  );
}

export function useActivity(filter: Filter): UseQueryResult<Timeline> {
  const { key, url } = useRoute('timeline', filter);
  const query = useQuery({
    queryKey: key,
    queryFn: ({ signal }) => getJson<Timeline>(url(), signal),
    placeholderData: keepPreviousData,
  });
  useFreshness(query, true);
  return query;
}

/** A route that answers a page at a time. `cursor` is the parameter that takes a page's `next`. */
function usePages<Page extends { next?: string | number }>(route: string, cursor: string, filter: Filter): Pages<Page> {
  const { key, url } = useRoute(route, filter);
  return useInfiniteQuery({
    queryKey: key,
    queryFn: ({ signal, pageParam }) => getJson<Page>(url({ [cursor]: pageParam }), signal),
    initialPageParam: undefined as string | number | undefined,
    getNextPageParam: (page: Page) => page.next,
    refetchOnWindowFocus: false,
  });
}

/** The incidents that were open in the filter's range. Empty when filtering by category or manager. */
export function useIncidents({
  namespace,
  object,
  from,
  to,
  reach,
  category,
  manager,
}: Filter): StoredIncident[] | undefined {
  const { key, url } = useRoute('incidents', { namespace, object, from, to, reach, limit: MOST_INCIDENTS });
  const enabled = (category ?? manager) === undefined;
  const query = useQuery({ queryKey: key, queryFn: ({ signal }) => getJson<IncidentPage>(url(), signal), enabled });
  useFreshness(query, enabled);
  return enabled ? query.data?.incidents : undefined;
}

export function useChanges(filter: Filter): Pages<ChangePage> {
  const query = usePages<ChangePage>('changes', 'before', filter);
  useFreshness(query, filter.change === undefined);
  return query;
}
