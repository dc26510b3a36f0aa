'use client';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { getJson } from '@/components/live/api';
import { useSourceStatus } from '@/components/live/live-screen';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { useDelayed } from '@/components/ui/use-delayed';
import { formatTime } from '@/lib/k8s/text';
import { findChange } from './find-change';
import { parseTime, type Span } from './times';

/** Browsers limit how often a page may rewrite its URL. */
const SCRUB_MS = 150;
const FRAME_MS = 500;

export type Travel = {
  /** Undefined when live. */
  at: number | undefined;
  isPlaying: boolean;
  /** The present, or any later time, is live. */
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
  /** Where the thumb is while the URL catches up. */
  const [wanted, setWanted] = useState<number>();
  const [isPlaying, setPlaying] = useState(false);
  const [seen, setSeen] = useState(at);
  if (seen !== at) {
    setSeen(at);
    if (wanted === at) setWanted(undefined);
    if (at === undefined) setPlaying(false);
  }
  const search = useRef<AbortController>(undefined);
  useEffect(() => () => search.current?.abort(), [location]);

  const show = (time: number): void => {
    const next = time >= kept.to ? undefined : time;
    if (next === undefined || next === at) setWanted(undefined);
    // This runs from timers, when the address may be ahead of what is drawn.
    const params = Object.fromEntries(new URLSearchParams(window.location.search));
    const href = hrefOf(window.location.pathname, { ...params, at: formatTime(next) });
    if (next !== parseTime(params.at)) location.go(href, { replace: params.at !== undefined });
  };
  const commit = useDelayed(() => wanted !== undefined && show(wanted), SCRUB_MS);
  const scrubTo = (time: number): void => {
    setPlaying(false);
    setWanted(Math.max(kept.from, time));
    commit.start();
  };

  // A frame waits for the one before it, so that a slow server slows the play and skips nothing.
  const advance = useEffectEvent((from: number) => show(from + FRAME_MS * speed));
  useEffect(() => {
    if (!isPlaying || at === undefined || shown !== at) return;
    const timer = setTimeout(() => advance(at), FRAME_MS);
    return () => clearTimeout(timer);
  }, [isPlaying, at, shown]);

  // The next frame would call off a move to another page that is under way.
  useEffect(() => {
    const pause = ({ target }: MouseEvent): void => {
      const link = target instanceof Element ? target.closest('a') : null;
      if (link && link.pathname !== window.location.pathname) setPlaying(false);
    };
    window.addEventListener('click', pause, { capture: true });
    return () => window.removeEventListener('click', pause, { capture: true });
  }, []);

  const step: Travel['step'] = (direction) => {
    setPlaying(false);
    search.current?.abort();
    const { signal } = (search.current = new AbortController());
    const filter = { at: undefined, namespace: location.namespace, events: 'none', buckets: 1000 };
    findChange(
      (range) => getJson(location.to('/api/v1/timeline', { ...filter, ...range }), signal),
      wanted ?? at ?? kept.to,
      direction,
    ).then(
      (time) => scrubTo(time ?? (direction === 'next' ? Infinity : kept.from)),
      // It was overtaken by another move, or the server is away, which the frame says.
      () => undefined,
    );
  };

  return {
    at: wanted === undefined ? at : wanted < kept.to ? wanted : undefined,
    isPlaying,
    scrubTo,
    step,
    togglePlay: () => setPlaying(!isPlaying && at !== undefined),
    goLive: () => {
      setWanted(undefined);
      if (at !== undefined) location.go(location.with({ at: undefined }));
    },
  };
}
