import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Unwatched } from '@/lib/views/timeline/timeline';
import { HATCHED } from './activity-bars';
import { describeGaps } from './times';

/** Says that a list may be incomplete, and why. Renders nothing if there is no gap. */
export function GapNote({ gaps, as: Tag = 'p' }: { gaps: readonly Unwatched[]; as?: 'p' | 'li' }): ReactNode {
  const sentence = describeGaps(gaps);
  if (sentence === undefined) return null;
  return (
    <Tag className={clsx('flex justify-center px-4 py-1.5 text-xs', HATCHED)}>
      <span className="rounded-sm bg-surface px-2 py-0.5 text-center text-muted">{sentence}</span>
    </Tag>
  );
}
