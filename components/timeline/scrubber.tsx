'use client';
import clsx from 'clsx';
import { History, Pause, Play, SkipBack, SkipForward } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { useIsOtherMoment, useSourceStatus } from '@/components/live/live-screen';
import { FLEET_PATH } from '@/components/navigation/pages';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { IconButton } from '@/components/ui/button';
import { own } from '@/lib/k8s/json';
import { formatDuration, formatTime } from '@/lib/k8s/text';
import { stepFor } from '@/lib/views/timeline/buckets';
import { ActivityBars } from './activity-bars';
import { describeGap, momentOf, percentOf, REACHES, type Span } from './times';
import { useActivity, usePresent } from './use-history';
import { useTravel, type Travel } from './use-travel';

const SPEEDS = [1, 10, 60, 600];
const MARKS = 200;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
};
const SELECT = 'field-sizing-content h-6 shrink-0 cursor-pointer rounded-md bg-inherit px-1 text-muted hover:text-ink';

/** The bar below every page. Except on a phone, it is as tall in the past as when live, so that nothing above it moves. */
export function Scrubber(): ReactNode {
  const from = useSourceStatus()?.history?.from;
  const present = usePresent();
  const { pathname } = useLocation();
  return from === undefined || pathname === FLEET_PATH ? null : (
    <Controls kept={{ from, to: Math.max(from + 1, present) }} />
  );
}

function Controls({ kept }: { kept: Span }): ReactNode {
  const past = useSourceStatus()?.past;
  const isLoading = useIsOtherMoment();
  const [speed, setSpeed] = useState(1);
  const [chosenReach, setReach] = useState(REACHES['1h']);
  const travel = useTravel(kept, speed);
  const { at, isPlaying } = travel;
  const isPast = at !== undefined;
  // The track grows to include the time shown, and does not shrink again, since it would move under the pointer.
  const reach =
    [...Object.values(REACHES), Infinity].find(
      (each) => each >= Math.max(chosenReach, kept.to - (at ?? kept.to) - 5000),
    ) ?? Infinity;
  if (reach !== chosenReach) setReach(reach);
  useShortcut('previousChange', () => travel.step('previous'));
  useShortcut('nextChange', () => travel.step('next'));
  useShortcut('play', travel.togglePlay);
  useShortcut('live', travel.goLive);
  return (
    <section
      aria-label="Time"
      className={clsx(
        'flex min-h-9 shrink-0 items-center gap-x-1 border-t px-2 text-xs tone-accent max-sm:flex-wrap',
        isPast ? 'border-accent bg-tint' : 'bg-surface',
      )}
    >
      {isPast && <div aria-hidden className="pointer-events-none absolute inset-0 z-20 border-2 border-accent" />}
      <IconButton
        icon={SkipBack}
        label={withKey('Previous change', 'previousChange')}
        onClick={() => travel.step('previous')}
      />
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={withKey(isPlaying ? 'Pause' : 'Play', 'play')}
        disabled={!isPast}
        onClick={travel.togglePlay}
        className="disabled:opacity-35"
      />
      <IconButton
        icon={SkipForward}
        label={withKey('Next change', 'nextChange')}
        disabled={!isPast}
        onClick={() => travel.step('next')}
        className="disabled:opacity-35"
      />
      <select
        aria-label="Speed"
        value={speed}
        onChange={({ target }) => setSpeed(Number(target.value))}
        className={SELECT}
      >
        {SPEEDS.map((each) => (
          <option key={each} value={each}>
            {each}×
          </option>
        ))}
      </select>
      {kept.to - kept.from > REACHES['15m'] && (
        <select
          aria-label="Length of the track"
          value={reach}
          onChange={({ target }) => setReach(Number(target.value))}
          className={SELECT}
        >
          {Object.entries(REACHES).map(([name, each]) => (
            <option key={name} value={each}>
              Last {name}
            </option>
          ))}
          <option value={Infinity}>All</option>
        </select>
      )}
      <Track span={{ from: Math.max(kept.from, kept.to - reach), to: kept.to }} reach={reach} travel={travel} />
      <div
        className={clsx(
          'flex shrink-0 items-center justify-end gap-2 whitespace-nowrap tabular-nums md:w-80',
          isPast && 'max-sm:w-full max-sm:pb-1.5',
        )}
      >
        {isPast ? (
          <>
            <History size={14} aria-hidden className="shrink-0 text-accent max-md:hidden" />
            <time dateTime={formatTime(at)} className="font-semibold text-accent">
              {momentOf(at)}
            </time>
            {isLoading && !isPlaying ? (
              <span role="status" className="font-medium">
                loading…
              </span>
            ) : past?.gap ? (
              <span
                title={`${describeGap(past.gap)} This is what was last known.`}
                className="font-medium text-progressing"
              >
                not watched
              </span>
            ) : (
              at <= kept.to && <span className="text-muted max-md:hidden">{formatDuration(kept.to - at)} ago</span>
            )}
            <button
              type="button"
              title={withKey('Back to live', 'live')}
              onClick={travel.goLive}
              className="h-6 rounded-md bg-accent px-2.5 font-semibold text-surface"
            >
              Back to live
            </button>
          </>
        ) : (
          <span className="grow truncate text-muted max-md:hidden">
            <span className="mr-2 font-medium text-ink">Now</span> Drag to rewind, as far as {momentOf(kept.from)}
          </span>
        )}
      </div>
    </section>
  );
}

function Track({ span, reach, travel }: { span: Span; reach: number; travel: Travel }): ReactNode {
  const { namespace } = useLocation();
  const { data } = useActivity({
    namespace,
    events: 'none',
    buckets: MARKS,
    reach: reach === Infinity ? undefined : reach,
  });
  const value = travel.at ?? span.to;
  const onKeyDown = (event: KeyboardEvent): void => {
    const steps = own(KEY_STEPS, event.key);
    if (event.metaKey || event.ctrlKey || event.altKey || (steps === undefined && event.key !== ' ')) return;
    event.preventDefault();
    if (steps === undefined) travel.togglePlay();
    else travel.scrubTo(value + steps * (event.shiftKey ? 1000 : stepFor(span.from, span.to, MARKS)));
  };
  return (
    <div className="relative mx-2 h-5 min-w-16 grow rounded-xs border-b border-line-strong outline-offset-2 outline-accent has-focus-visible:outline-2">
      <div className={clsx(travel.at === undefined && 'opacity-60')}>
        {data && <ActivityBars timeline={data} span={span} />}
      </div>
      <span
        aria-hidden
        className={clsx(
          'absolute -inset-y-0.5 w-1.5 -translate-x-1/2 rounded-full ring-2 ring-surface',
          travel.at === undefined ? 'bg-wire' : 'bg-accent',
        )}
        style={{ left: `${percentOf(value, span)}%` }}
      />
      <input
        type="range"
        aria-label="Moment"
        aria-valuetext={travel.at === undefined ? 'Live' : momentOf(value)}
        min={0}
        max={100}
        step="any"
        value={percentOf(value, span)}
        onChange={({ target: { valueAsNumber: percent } }) =>
          travel.scrubTo(
            percent >= 100 ? Infinity : Math.floor((span.from + (percent / 100) * (span.to - span.from)) / 1000) * 1000,
          )
        }
        onKeyDown={onKeyDown}
        className="absolute -top-1.5 -left-2 h-8 w-[calc(100%+1rem)] cursor-ew-resize opacity-0"
      />
    </div>
  );
}
