import clsx from 'clsx';
import type { ReactNode } from 'react';
import { StateGlyph } from '@/components/ui/state-glyph';
import type { Liveness } from '@/lib/analysis/controllers/types';

const LOOKS = { alive: 'converged', down: 'degraded', unknown: 'unknown' } as const;

export function LivenessLabel({ liveness: { state, evidence } }: { liveness: Liveness }): ReactNode {
  return (
    <span
      title={evidence}
      className={clsx(
        'inline-flex shrink-0 items-center gap-1',
        state === 'down' ? 'font-medium text-degraded' : 'text-muted',
      )}
    >
      <StateGlyph state={LOOKS[state]} />
      {state}
    </span>
  );
}

/** A cell whose value is unknown. The list explains why once, above its first group. */
export function Unknown({ why }: { why?: string }): ReactNode {
  return (
    <span title={why} className="text-muted">
      <span aria-hidden>–</span>
      <span className="sr-only">unknown</span>
    </span>
  );
}
