'use client';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ClusterList } from '@/lib/api/clusters';
import { getJson } from './api';

/** The clusters that can be chosen. The list is fixed while the server runs. */
export function useClusters(enabled = true): UseQueryResult<ClusterList> {
  return useQuery({
    queryKey: ['clusters'],
    queryFn: ({ signal }) => getJson<ClusterList>('/api/v1/clusters', signal),
    enabled,
    staleTime: Infinity,
  });
}
