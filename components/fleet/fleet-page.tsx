'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { getJson } from '@/components/live/api';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { Notice } from '@/components/ui/notice';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { Toolbar } from '@/components/ui/toolbar';
import type { Fleet } from '@/lib/views/fleet/fleet';
import { isSettling, verdictOn } from '@/lib/views/fleet/verdict';
import { ClusterTable } from './cluster-table';
import { VersionMatrix } from './version-matrix';

const POLL_MS = { usual: 5000, settling: 1000 };

export function FleetPage(): ReactNode {
  const location = useLocation();
  const params = Object.fromEntries(['namespace', 'by', 'q', 'limit'].map((name) => [name, location.get(name)]));
  const url = hrefOf('/api/v1/fleet', params);
  // One request for all clusters, since a browser allows only six streams.
  const { data, error, refetch } = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => getJson<Fleet>(url, signal),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => POLL_MS[state.data?.clusters.some(isSettling) ? 'settling' : 'usual'],
  });
  return (
    <>
      <Toolbar title="Fleet">
        <p role="status">{data && verdictOn(data.clusters)}</p>
      </Toolbar>
      {data === undefined ? (
        error ? (
          <Notice title="The fleet cannot be shown">{error.message}</Notice>
        ) : (
          <p className="m-auto animate-[appear_1.5s_steps(2,jump-none)] text-muted">Loading…</p>
        )
      ) : (
        <div className="@container grow overflow-y-auto">
          <div className="mx-auto flex max-w-[100rem] flex-col gap-4 p-5">
            {error && (
              <p role="alert" className="flex gap-2 rounded-lg bg-tint px-3 py-2 text-xs tone-degraded">
                <SeverityIcon severity="error" size={14} className="mt-px" />
                This is what was last seen. {error.message}
              </p>
            )}
            <ClusterTable clusters={data.clusters} onChoice={() => void refetch()} />
            <VersionMatrix matrix={data.matrix} />
          </div>
        </div>
      )}
    </>
  );
}
