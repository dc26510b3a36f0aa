'use client';
import { useMemo } from 'react';
import { readStored, store, useOwnKey, useStored } from '@/components/account/use-stored';
import { formatProgress, parseProgress, withVisit, type Progress } from '@/lib/learn/progress';
import { useTrip } from './use-trip';

type Kept = { progress: Progress; visit: (tour: string, step: string, finishes?: boolean) => void };

/** Progress on this cluster. A step taken on the demo counts for the cluster that the user came from. */
export function useProgress(): Kept {
  const key = useOwnKey(`driftmap.learn.${useTrip().home}`);
  const { text } = useStored(key);
  return {
    progress: useMemo(() => parseProgress(text), [text]),
    visit: (...visit) => store(key, formatProgress(withVisit(parseProgress(readStored(key)), ...visit))),
  };
}
