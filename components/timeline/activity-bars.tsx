import type { CSSProperties, ReactNode } from 'react';
import type { Bucket, Timeline } from '@/lib/views/timeline/timeline';
import { describeGap, percentOf, type Span } from './times';

export const HATCHED = 'bg-[repeating-linear-gradient(135deg,var(--color-line-strong)_0_1.5px,transparent_1.5px_5px)]';

/** From the bottom of a bar up. */
export const SERIES: readonly { name: string; look: string; count: (bucket: Bucket) => number }[] = [
  { name: 'Became degraded', look: 'bg-degraded', count: ({ degraded }) => degraded },
  { name: 'Warning Events', look: 'bg-progressing/70', count: ({ warnings }) => warnings },
  { name: 'Other writes', look: 'bg-accent/60', count: ({ changes, degraded }) => changes - degraded },
  { name: 'Other Events', look: 'bg-static', count: ({ events, warnings }) => events - warnings },
];

export function placeOf({ from, to }: Span, span: Span): CSSProperties {
  return { left: `${percentOf(from, span)}%`, width: `${percentOf(to, span) - percentOf(from, span)}%` };
}

/** Fills its parent. Heights go by the square root, so that one edit still shows beside a rollout. */
export function ActivityBars({
  timeline: { buckets, gaps, step },
  span,
}: {
  timeline: Timeline;
  span: Span;
}): ReactNode {
  const totalOf = ({ changes, events }: Bucket): number => changes + events;
  const most = Math.max(4, ...buckets.map(totalOf));
  return (
    <div className="absolute inset-0 overflow-hidden">
      {gaps.map((gap) => (
        <div
          key={`${gap.reason} ${gap.from} ${gap.except?.join() ?? ''}`}
          data-gap={gap.reason}
          title={describeGap(gap)}
          className={`absolute inset-y-0 min-w-0.5 ${HATCHED}`}
          style={placeOf({ from: gap.from, to: gap.to ?? span.to }, span)}
        />
      ))}
      {buckets
        .filter((bucket) => totalOf(bucket) > 0 && bucket.from + step > span.from)
        .map((bucket) => (
          <div
            key={bucket.from}
            className="absolute bottom-0 flex min-h-0.5 min-w-0.5 flex-col-reverse pr-px"
            style={{
              ...placeOf({ from: bucket.from, to: bucket.from + step }, span),
              height: `${100 * Math.sqrt(totalOf(bucket) / most)}%`,
            }}
          >
            {SERIES.map(
              ({ name, look, count }) =>
                count(bucket) > 0 && (
                  <span key={name} className={`min-h-0.5 ${look}`} style={{ flexGrow: count(bucket) }} />
                ),
            )}
          </div>
        ))}
    </div>
  );
}
