import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { State } from '@/lib/k8s/vocabulary';
import { TONES } from './tone';

/** Each state has its own outline, so that colour is never the only sign. */
const SHAPES: Record<State, ReactNode> = {
  converged: <circle cx="6" cy="6" r="4.5" fill="currentColor" />,
  progressing: (
    <>
      <circle cx="6" cy="6" r="4.5" fill="none" stroke="currentColor" strokeWidth="1.5" />
      <path d="M6 1.5a4.5 4.5 0 0 1 0 9z" fill="currentColor" />
    </>
  ),
  degraded: (
    <path d="M6 1.4 11 10.4H1z" fill="currentColor" stroke="currentColor" strokeWidth="1.2" strokeLinejoin="round" />
  ),
  suspended: <path d="M3.8 2.5v7M8.2 2.5v7" stroke="currentColor" strokeWidth="2.4" strokeLinecap="round" />,
  terminating: <path d="m2.5 2.5 7 7m0-7-7 7" stroke="currentColor" strokeWidth="2" strokeLinecap="round" />,
  unknown: <circle cx="6" cy="6" r="4.25" fill="none" stroke="currentColor" strokeWidth="1.5" />,
  static: <rect x="2.5" y="2.5" width="7" height="7" rx="1.5" fill="currentColor" />,
};

export function StateGlyph({ state, size = 11 }: { state: State; size?: number }): ReactNode {
  return (
    <svg
      viewBox="0 0 12 12"
      width={size}
      height={size}
      aria-hidden
      className={clsx('shrink-0 text-tone', TONES[state])}
    >
      {SHAPES[state]}
    </svg>
  );
}
