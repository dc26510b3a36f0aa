'use client';
import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import { getJson } from '@/components/live/api';
import { useSourceStatus } from '@/components/live/live-screen';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { useDelayed } from '@/components/ui/use-delayed';
import { formatTime } from '@/lib/k8s/text';
import { findChange, type Ask } from './find-change';
import { parseTime, type Span } from './times';

/** Browsers limit how often a page may rewrite its URL. */
const SCRUB_MS = 150;
const FRAME_MS = 500;

export type Travel = {
  /** Undefined when live. */
  at: number | undefined;
  isPlaying: boolean;
  /** Scrubbing to the present, or later, returns to the live view. */
  scrubTo: (time: number) => void;
  step: (direction: 'previous' | 'next') => void;
  togglePlay: () => void;
  goLive: () => void;
};

/** Moves `at=`. A whole visit to the past is one entry for Back. */
export function useTravel(kept: Span, speed: number): Travel {
  const location = useLocation();
  const at = parseTime(location.get('at'));
  const shown = useSourceStatus()?.past?.at;
  /** The slider's position until the URL catches up. */
  const [wanted, setWanted] = useState<number>();
  const [isPlaying, setPlaying] = useState(false);
  const [seen, setSeen] = useState(at);
  if (seen !== at) {
    setSeen(at);
    if (wanted === at) setWanted(undefined);
    if (at === undefined) setPlaying(false);
  }
  const search = useRef<AbortController>(undefined);
  const steps = useRef<Promise<number>>(undefined);
  const cancelSteps = useCallback((): void => {
    search.current?.abort();
    search.current = steps.current = undefined;
  }, []);
  const place = location.with({ at: undefined });
  useEffect(() => {
    window.addEventListener('popstate', cancelSteps);
    return () => {
      window.removeEventListener('popstate', cancelSteps);
      cancelSteps();
    };
  }, [place, cancelSteps]);

  const show = (time: number): void => {
    const next = time >= kept.to ? undefined : time;
    if (next === undefined || next === at) setWanted(undefined);
    // Read the URL itself, because this runs from timers and the URL may be ahead of the render.
    const params = Object.fromEntries(new URLSearchParams(window.location.search));
    const href = hrefOf(window.location.pathname, { ...params, at: formatTime(next) });
    if (next !== parseTime(params.at)) location.go(href, { replace: params.at !== undefined });
  };
  const commit = useDelayed(() => wanted !== undefined && show(wanted), SCRUB_MS);
  const moveTo = (time: number): void => {
    setPlaying(false);
    setWanted(Math.max(kept.from, time));
    commit.start();
  };

  // Each frame waits for the previous one, so that a slow server slows playback instead of skipping frames.
  const advance = useEffectEvent((from: number) => show(from + FRAME_MS * speed));
  useEffect(() => {
    if (!isPlaying || at === undefined || shown !== at) return;
    const timer = setTimeout(() => advance(at), FRAME_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, at, shown]);

  // Key presses are queued, and each step starts where the previous one ended.
  const step: Travel['step'] = (direction) => {
    setPlaying(false);
    const { signal } = (search.current ??= new AbortController());
    const filter = { at: undefined, namespace: location.namespace, events: 'none', buckets: 1000 };
    const ask: Ask = (range) => getJson(location.to('/api/v1/timeline', { ...filter, ...range }), signal);
    const stepped = (steps.current ?? Promise.resolve(wanted ?? at ?? Infinity)).then(async (from) => {
      const found = await findChange(ask, Math.min(from, kept.to), direction);
      signal.throwIfAborted();
      const time = found ?? (direction === 'next' ? Infinity : kept.from);
      moveTo(time);
      return time;
    });
    steps.current = stepped;
    const forget = (): void => {
      if (steps.current === stepped) steps.current = undefined;
    };
    // A step fails when it is cancelled, or when the server is down, which the page already reports.
    stepped.then(forget, forget);
  };

  return {
    at: wanted === undefined ? at : wanted < kept.to ? wanted : undefined,
    isPlaying,
    scrubTo: (time) => {
      cancelSteps();
      moveTo(time);
    },
    step,
    togglePlay: () => setPlaying(!isPlaying && at !== undefined),
    goLive: () => {
      cancelSteps();
      setWanted(undefined);
      if (at !== undefined) location.go(location.with({ at: undefined }));
    },
  };
}
