import clsx from 'clsx';
import type { ReactNode } from 'react';
import { worstOf, type StateCounts } from '@/lib/k8s/state-counts';
import { STATES } from '@/lib/k8s/vocabulary';
import { StateLabel } from './state-label';
import { TONES } from './tone';

/**
 * Each state keeps a least width, so that one failure among thousands still shows. Static objects take no part beside
 * others, or a healthy bar would look half done.
 */
export function StateBar({ counts, className }: { counts: StateCounts; className?: string }): ReactNode {
  const present = STATES.filter((state) => counts[state]);
  const label = present.map((state) => `${counts[state] ?? 0} ${state}`).join(', ') || 'no objects';
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className={clsx('flex h-1.5 gap-px overflow-hidden rounded-full bg-sunken', className)}
    >
      {present
        .filter((state) => state !== 'static' || present.length === 1)
        .map((state) => (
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
