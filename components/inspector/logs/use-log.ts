'use client';
import { useEffect, useState } from 'react';
import { usePageVisible } from '@/components/live/use-page-visible';
import type { ContainerChoice } from '@/lib/views/logs/choices';
import { LogBuffer } from '@/lib/views/logs/lines';
import { followLog, type LogLink } from './follow-log';

/** A busy log is re-rendered at most this often. */
const DRAW_MS = 100;

/** Follows one log for the life of the component, and reopens it whenever the container starts or stops. */
export function useLog(
  url: string,
  { phase, restarts }: ContainerChoice,
  isPrevious: boolean,
): { lines: LogBuffer['lines']; link: LogLink } {
  const [buffer] = useState(() => new LogBuffer());
  const [lines, setLines] = useState(buffer.lines);
  const [link, setLink] = useState<LogLink>({ status: 'connecting' });
  const isVisible = usePageVisible();
  useEffect(() => {
    if (!isVisible) return;
    const stopping = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const draw = (): void => {
      clearTimeout(timer);
      timer = undefined;
      setLines(buffer.lines);
    };
    const onLink = (next: LogLink): void => {
      draw();
      setLink(next);
    };
    const onLines = (): void => void (timer ??= setTimeout(draw, DRAW_MS));
    void followLog({ url, buffer, isRunning: phase === 'running' && !isPrevious, onLines, onLink }, stopping.signal);
    return () => stopping.abort();
  }, [url, buffer, phase, restarts, isPrevious, isVisible]);
  return { lines, link };
}
