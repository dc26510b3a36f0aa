'use client';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { useLink, useSourceStatus } from './live-screen';

/**
 * A placeholder for a view that is loading or empty. `children` explain an empty view, once it is known to be empty.
 */
export function Waiting({ children }: { children?: ReactNode }): ReactNode {
  const status = useSourceStatus();
  const link = useLink();
  if (link?.status === 'lost')
    return <Notice title="Waiting for the Driftmap server">This page fills in when it is back.</Notice>;
  if (status?.light === 'syncing')
    return <Notice title={`Reading ${status.source.name}`}>Objects appear as they are listed, workloads first.</Notice>;
  return (
    children ?? (
      <p role="status" className="m-auto animate-[appear_1.5s_steps(2,jump-none)] text-muted">
        Loading…
      </p>
    )
  );
}
