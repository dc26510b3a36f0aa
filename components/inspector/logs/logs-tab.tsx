'use client';
import clsx from 'clsx';
import { History } from 'lucide-react';
import { useDeferredValue, useEffect, useState, type ReactNode } from 'react';
import { useSourceStatus } from '@/components/live/live-screen';
import { usePolled } from '@/components/live/use-polled';
import { Waiting } from '@/components/live/waiting';
import { useLocation } from '@/components/navigation/use-location';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { counted } from '@/lib/k8s/text';
import type { ContainerChoice, LogChoices } from '@/lib/views/logs/choices';
import type { ObjectDetail } from '@/lib/views/object-detail';
import { LogView } from './log-view';

const REFRESH_MS = 2000;
const CONTROL = 'h-7 min-w-0 grow rounded-md border bg-surface px-2 text-xs';

export function LogsTab({ detail }: { detail: ObjectDetail }): ReactNode {
  const type = useSourceStatus()?.source.type;
  if (type === undefined) return <Waiting />;
  if (type === 'cluster') return <ClusterLogs id={detail.node.id} />;
  return (
    <Notice title={type === 'files' ? 'Files have no logs' : 'A recording has no logs'}>
      Open Driftmap on the live cluster to follow them.
    </Notice>
  );
}

function ClusterLogs({ id }: { id: string }): ReactNode {
  const location = useLocation();
  const set = (changes: Record<string, string | undefined>): void =>
    location.go(location.with(changes), { replace: true });
  const wanted = location.get('pod');
  const { data, error, isPlaceholderData, isFetchedAfterMount } = usePolled<LogChoices>(
    'containers',
    { id, pod: wanted },
    REFRESH_MS,
  );
  const [find, setFind] = useState(location.get('find') ?? '');
  const deferredFind = useDeferredValue(find);
  const pod = data?.pod;
  // Once a workload's pod is on screen it stays, even when another becomes worse.
  const unpinned =
    pod && pod.id !== id && pod.name !== wanted && isFetchedAfterMount && !isPlaceholderData ? pod.name : undefined;
  useEffect(() => {
    if (unpinned !== undefined) location.go(location.with({ pod: unpinned }), { replace: true });
  }, [unpinned, location]);

  if (data === undefined)
    return error ? <Notice title="Its pods could not be listed">{error.message}</Notice> : <Waiting />;
  const container = pod?.containers.find(({ name }) => name === location.get('container')) ?? pod?.containers[0];
  if (!pod || !container)
    return <Notice title="No pods to read">None can be seen. The log opens when there is one.</Notice>;
  const isPrevious = location.get('previous') === 'true';
  const url = location.to('/api/v1/logs', {
    id: pod.id,
    container: container.name,
    previous: isPrevious ? 'true' : undefined,
  });
  return (
    <>
      <div className="shrink-0 space-y-1.5 border-b px-4 py-2">
        <div className="flex gap-1.5">
          {pod.id !== id && (
            <select
              aria-label="Pod"
              value={pod.name}
              onChange={({ target }) => set({ pod: target.value })}
              className={clsx(CONTROL, 'basis-3/5 truncate')}
            >
              {data.pods.map(({ name, state }) => (
                <option key={name} value={name}>
                  {state === 'converged' ? name : `${name} (${state})`}
                </option>
              ))}
              {data.totalPods > data.pods.length && (
                <option disabled>and {data.totalPods - data.pods.length} more</option>
              )}
            </select>
          )}
          <select
            aria-label="Container"
            value={container.name}
            onChange={({ target }) => set({ container: target.value })}
            className={clsx(CONTROL, 'basis-2/5 truncate')}
          >
            {pod.containers.map((choice) => (
              <option key={choice.name} value={choice.name}>
                {labelOf(choice)}
              </option>
            ))}
          </select>
        </div>
        <div className="flex gap-1.5">
          <input
            type="search"
            aria-label="Search the log"
            placeholder="Search the log"
            value={find}
            onChange={({ target }) => {
              setFind(target.value);
              set({ find: target.value || undefined });
            }}
            className={clsx(CONTROL, 'placeholder:text-muted')}
          />
          <Button
            aria-pressed={isPrevious}
            title="The log of the container before its last restart"
            onClick={() => set({ previous: isPrevious ? undefined : 'true' })}
            className="aria-pressed:border-accent aria-pressed:text-accent"
          >
            <History size={13} aria-hidden />
            Previous
          </Button>
        </div>
      </div>
      {/* The key includes the restart count, because each restart changes which log is the previous one. */}
      <LogView
        key={isPrevious ? `${url} ${container.restarts}` : url}
        url={url}
        container={container}
        isPrevious={isPrevious}
        find={deferredFind}
      />
    </>
  );
}

function labelOf({ name, role, restarts }: ContainerChoice): string {
  const remarks = [role !== 'app' && role, restarts > 0 && counted(restarts, 'restart')].filter(Boolean);
  return remarks.length > 0 ? `${name} (${remarks.join(', ')})` : name;
}
