'use client';
import { useSyncExternalStore, type ReactNode } from 'react';
import { formatDuration } from '@/lib/k8s/text';
import { presentOf } from './follow-screen';
import { useSourceStatus } from './live-screen';

export function everySecond(listener: () => void): () => void {
  const timer = setInterval(listener, 1000);
  return () => clearInterval(timer);
}

/** How long ago something was, by the data source's clock, which stands still for files and past moments. */
export function Age({ time, clock = 'source' }: { time: number | string; clock?: 'source' | 'browser' }): ReactNode {
  const status = useSourceStatus();
  const then = new Date(time);
  const now = (): number => {
    if (clock === 'browser' || status === undefined) return Date.now();
    return status.source.type === 'files' || status.past ? status.now : presentOf(status);
  };
  const age = useSyncExternalStore(
    everySecond,
    () => formatDuration(now() - then.getTime()),
    () => '',
  );
  return (
    <time className="tabular-nums" title={then.toLocaleString()}>
      {age}
    </time>
  );
}
