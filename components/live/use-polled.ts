'use client';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useLocation } from '@/components/navigation/use-location';
import { getJson } from './api';

/** The polling interval is at least this multiple of the response time, which limits the load of slow requests. */
const REST_PER_WORK = 10;

/** Polls an API route while the component is mounted and the tab is visible. */
export function usePolled<T>(
  route: string,
  params: Record<string, string | undefined>,
  everyMs: number,
): UseQueryResult<T> {
  const url = useLocation().to(`/api/v1/${route}`, params);
  return useQuery<{ answer: T; tookMs: number }, Error, T>({
    queryKey: [route, params.id, url],
    queryFn: async ({ signal }) => {
      const start = performance.now();
      return { answer: await getJson<T>(url, signal), tookMs: performance.now() - start };
    },
    select: ({ answer }) => answer,
    refetchInterval: ({ state }) => Math.max(everyMs, REST_PER_WORK * (state.data?.tookMs ?? 0)),
    placeholderData: (previous, query) => (query?.queryKey[1] === params.id ? previous : undefined),
  });
}
