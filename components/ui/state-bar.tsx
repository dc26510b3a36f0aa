import clsx from 'clsx';
import type { ReactNode } from 'react';
import { countsInWords, statesInBar, worstOf, type StateCounts } from '@/lib/k8s/state-counts';
import { StateLabel } from './state-label';
import { TONES } from './tone';

/** Each state has a minimum width, so that one failure among thousands still shows. */
export function StateBar({ counts, className }: { counts: StateCounts; className?: string }): ReactNode {
  const label = countsInWords(counts) || 'no objects';
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className={clsx('flex h-1.5 gap-px overflow-hidden rounded-full bg-sunken', className)}
    >
      {statesInBar(counts).map((state) => (
        <span
          key={state}
          className={clsx('min-w-1.5 bg-tone', TONES[state], state === 'converged' && 'opacity-70')}
          style={{ flexGrow: counts[state] }}
        />
      ))}
    </span>
  );
}

/** The worst state among many objects, with how many are in it unless all is well. */
export function WorstState({ counts }: { counts: StateCounts }): ReactNode {
  const state = worstOf(counts);
  return <StateLabel state={state} count={state === 'converged' ? undefined : counts[state]} />;
}
