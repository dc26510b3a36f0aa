'use client';
import { useQuery } from '@tanstack/react-query';
import { ArrowLeftRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { DriftTabs } from '@/components/drift/drift-tabs';
import { Age } from '@/components/live/age';
import { ApiError, getJson } from '@/components/live/api';
import { useSourceStatus } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { momentOf } from '@/components/timeline/times';
import { Button, BUTTON, IconButton } from '@/components/ui/button';
import { FilterInput } from '@/components/ui/filter-input';
import { Notice } from '@/components/ui/notice';
import { Toolbar } from '@/components/ui/toolbar';
import { formatSide, type Side } from '@/lib/analysis/diff/side';
import type { DiffReport } from '@/lib/analysis/diff/types';
import { formatTime } from '@/lib/k8s/text';
import { Differences } from './differences';
import { SidePicker } from './side-picker';
import { useSides } from './use-sides';

const RETRY_MS = 1000;
/** Another cluster's worker starts with the first request for it. */
const PENDING = ['not-ready', 'rights-pending'];
const REFUSED = ['outside-view', 'nothing-allowed', 'forbidden'];

function hasCode(error: Error | null, codes: readonly string[]): boolean {
  return error instanceof ApiError && codes.includes(error.code);
}

export function ComparePage(): ReactNode {
  const location = useLocation();
  const sides = useSides();
  const { left, right, fault, isSame } = sides;
  const url = location.to('/api/v1/diff', { left: formatSide(left), right: formatSide(right), at: undefined });
  // A comparison reads both sides in full, which is too costly to keep live.
  const query = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => getJson<DiffReport>(url, signal),
    enabled: fault === undefined && !isSame,
    retry: (_, error) => hasCode(error, PENDING),
    retryDelay: RETRY_MS,
    refetchOnWindowFocus: false,
  });
  const change = (on: 'left' | 'right') => (side: Side) => {
    // The whole cluster can only be compared with a whole cluster.
    const shared = side.namespace === undefined && { namespace: undefined };
    location.go(sides.hrefOf({ left: { ...left, ...shared }, right: { ...right, ...shared }, [on]: side }));
  };
  const again = (
    <Button disabled={query.isFetching} onClick={() => void query.refetch()}>
      Compare again
    </Button>
  );
  const content = (): ReactNode => {
    if (fault !== undefined)
      return <Notice title="A side in this link is not valid">{fault} Choose the sides above.</Notice>;
    if (isSame) return <Start />;
    if (query.error) {
      const title = hasCode(query.error, REFUSED)
        ? 'You may not see one of the sides'
        : 'These sides cannot be compared';
      return (
        <Notice title={title} action={again}>
          {query.error.message}
        </Notice>
      );
    }
    if (query.data) return <Differences answer={query.data} />;
    if (!query.failureReason) return <Waiting />;
    return <Notice title="Waiting for a cluster">It is still being listed. The comparison follows by itself.</Notice>;
  };
  return (
    <>
      <Toolbar>
        <DriftTabs />
        <span className="grow" />
        {query.isSuccess && (
          <>
            <FilterInput placeholder="Filter by object or field" />
            <span className="text-xs text-muted tabular-nums">
              Read <Age time={query.dataUpdatedAt} clock="browser" /> ago
            </span>
            {again}
          </>
        )}
      </Toolbar>
      <div className="shrink-0 border-b bg-surface">
        <div className="mx-auto grid max-w-6xl grid-cols-[minmax(0,1fr)_auto_minmax(0,1fr)] items-center gap-2 px-5 py-2">
          <SidePicker name="Left" side={left} onChange={change('left')} />
          <IconButton
            icon={ArrowLeftRight}
            label="Swap the sides"
            onClick={() => location.go(sides.hrefOf({ left: right, right: left }))}
          />
          <SidePicker name="Right" side={right} onChange={change('right')} />
        </div>
      </div>
      <div className="flex min-h-0 grow flex-col overflow-y-auto">{content()}</div>
    </>
  );
}

function Start(): ReactNode {
  const sides = useSides();
  const since = useSourceStatus()?.history?.from;
  const action = since !== undefined && (
    <AppLink
      href={sides.hrefOf({ left: { ...sides.left, baseline: undefined, at: formatTime(since) }, right: sides.right })}
      className={BUTTON}
    >
      Compare with {momentOf(since)}, when history begins
    </AppLink>
  );
  return (
    <Notice title="Choose two sides to compare" action={action}>
      Pick another namespace, cluster, time or baseline for one of them. To compare with a dump, run{' '}
      <code className="font-mono text-xs whitespace-nowrap">driftmap diff</code> with{' '}
      <code className="font-mono text-xs whitespace-nowrap">from=PATH</code>.
    </Notice>
  );
}
