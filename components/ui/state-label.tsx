import clsx from 'clsx';
import type { ReactNode } from 'react';
import { showsState, type Presence, type State } from '@/lib/k8s/vocabulary';
import { StateGlyph } from './state-glyph';
import { TONES } from './tone';

type Props = { state: State; presence?: Presence; count?: number; className?: string };

/** A state's shape and word. An absent object shows "missing" or "unseen", and a static one shows nothing. */
export function StateLabel({ state, presence = 'present', count, className }: Props): ReactNode {
  const base = clsx('inline-flex shrink-0 items-center gap-1 whitespace-nowrap', className);
  if (!showsState({ presence, state })) {
    return (
      <span className={clsx(base, presence === 'missing' ? 'font-medium text-degraded' : 'text-muted')}>
        {presence}
      </span>
    );
  }
  if (state === 'static') return null;
  return (
    <span className={clsx(base, TONES[state], state === 'converged' ? 'text-muted' : 'font-medium text-tone')}>
      <StateGlyph state={state} />
      {count === undefined ? state : `${count.toLocaleString('en-US')} ${state}`}
    </span>
  );
}
