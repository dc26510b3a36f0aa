'use client';
import { useState, type PointerEvent, type ReactNode } from 'react';
import { counted } from '@/lib/k8s/text';
import { stepFor } from '@/lib/views/timeline/buckets';
import type { Timeline } from '@/lib/views/timeline/timeline';
import { ActivityBars, HATCHED, placeOf, SERIES } from './activity-bars';
import { clockOf, dayOf, describeGap, momentOf, percentOf, type Span } from './times';

const MOST_TICKS = 8;
const DAY = 86_400_000;

type Props = { timeline: Timeline; span: Span; at: number | undefined; onChoose: (range: Span) => void };

/** A drag chooses the bars that it touches, and a click chooses one. */
export function ActivityChart({ timeline, span, at, onChoose }: Props): ReactNode {
  const { step, buckets, gaps } = timeline;
  const [anchor, setAnchor] = useState<number>();
  const [pointer, setPointer] = useState<number>();
  const timeAt = ({ clientX, currentTarget }: PointerEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return span.from + Math.min(1, Math.max(0, (clientX - left) / width)) * (span.to - span.from);
  };
  const rangeTo = (time: number): Span => ({
    from: Math.floor(Math.min(anchor ?? time, time) / step) * step,
    to: Math.floor(Math.max(anchor ?? time, time) / step) * step + step,
  });
  const range = pointer === undefined ? undefined : rangeTo(pointer);
  const counting = buckets.filter(({ from }) => range === undefined || (from >= range.from && from < range.to));
  const sum = (key: 'changes' | 'events'): number => counting.reduce((total, bucket) => total + bucket[key], 0);
  const totals = `${counted(sum('changes'), 'write')} and ${counted(sum('events'), 'Event')}`;
  const gap =
    anchor === undefined &&
    pointer !== undefined &&
    gaps.find(({ from, to = Infinity }) => from < pointer && pointer < to);
  return (
    <figure>
      <figcaption className="mb-2 flex items-center gap-3 text-xs whitespace-nowrap text-muted">
        <span className="min-w-0 grow truncate tabular-nums">
          {gap ? (
            describeGap(gap)
          ) : (
            <>
              <span className="mr-2 font-medium text-ink">{totals}</span>
              {range ? `${momentOf(range.from)} to ${clockOf(range.to)}` : 'Drag to choose a range'}
            </>
          )}
        </span>
        {[...SERIES, ...(gaps.length > 0 ? [{ name: 'Not watched', look: HATCHED }] : [])].map(({ name, look }) => (
          <span key={name} className="flex items-center gap-1.5 text-2xs @max-4xl:hidden">
            <span className={`size-2.5 rounded-xs ${look}`} />
            {name}
          </span>
        ))}
      </figcaption>
      <div
        role="img"
        aria-label={`Activity: ${totals}`}
        className="relative h-16 cursor-crosshair touch-none border-b border-line-strong select-none"
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(timeAt(event));
        }}
        onPointerMove={(event) => setPointer(timeAt(event))}
        onPointerLeave={() => setPointer(undefined)}
        onPointerUp={(event) => anchor !== undefined && onChoose(rangeTo(timeAt(event)))}
        onLostPointerCapture={() => setAnchor(undefined)}
      >
        <ActivityBars timeline={timeline} span={span} />
        {range && <div className="absolute inset-y-0 bg-accent/15" style={placeOf(range, span)} />}
        {at !== undefined && at >= span.from && at <= span.to && (
          <div className="absolute inset-y-0 w-0.5 bg-accent" style={{ left: `${percentOf(at, span)}%` }} />
        )}
      </div>
      <Axis span={span} />
    </figure>
  );
}

function Axis({ span }: { span: Span }): ReactNode {
  const step = stepFor(span.from, span.to, MOST_TICKS);
  // Ticks fall on round times of the browser's zone.
  const zone = new Date(span.from).getTimezoneOffset() * 60_000;
  const first = Math.ceil((span.from - zone) / step) * step + zone;
  const ticks = Array.from({ length: MOST_TICKS }, (_, index) => first + index * step);
  const labelOf = (time: number): string =>
    (time - zone) % DAY === 0 ? dayOf(time) : clockOf(time).slice(0, step < 60_000 ? 8 : 5);
  return (
    <div aria-hidden className="relative h-5 overflow-hidden text-2xs text-muted tabular-nums">
      {ticks
        .filter((time) => percentOf(time, span) < 95)
        .map((time) => (
          <span
            key={time}
            className="absolute border-l border-line-strong pt-0.5 pl-1 whitespace-nowrap"
            style={{ left: `${percentOf(time, span)}%` }}
          >
            {labelOf(time)}
          </span>
        ))}
    </div>
  );
}
