'use client';
import type { ReactNode } from 'react';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation, type Location } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Segments } from '@/components/ui/segments';
import { Toolbar } from '@/components/ui/toolbar';
import { own } from '@/lib/k8s/json';
import { formatTime } from '@/lib/k8s/text';
import type { Timeline } from '@/lib/views/timeline/timeline';
import { ActivityChart } from './activity-chart';
import { ChangeList } from './change-list';
import { CompareRange } from './compare-range';
import { Filters, RangeEnd } from './controls';
import { ExportRecording } from './export-recording';
import { HistoryGate } from './history-gate';
import { endsOf, momentOf, parseTime, REACHES, type Span } from './times';
import { useActivity, useChanges, useIncidents, type Filter } from './use-history';

const NO_RANGE = { from: undefined, to: undefined, last: undefined };
const NO_FILTER = { ...NO_RANGE, category: undefined, object: undefined, manager: undefined, events: undefined };

export function TimelinePage(): ReactNode {
  return (
    <HistoryGate>
      <History />
    </HistoryGate>
  );
}

function History(): ReactNode {
  const location = useLocation();
  const names = ['namespace', 'category', 'object', 'from', 'to', 'manager', 'events'];
  const reach = own(REACHES, location.get('last') ?? '');
  const filter: Filter = {
    ...Object.fromEntries(names.map((name) => [name, location.get(name)])),
    reach,
    uses: location.get('object') ? 'true' : undefined,
  };
  const { data: timeline, error } = useActivity(filter);
  const inner: Filter = {
    events: filter.events,
    reactions: location.get('reactions') === 'listed' ? undefined : 'folded',
  };
  const changes = useChanges({ ...filter, ...inner });
  const incidents = useIncidents(filter);
  const [from, to] = [parseTime(location.get('from')), parseTime(location.get('to'))];
  const start = timeline && reach !== undefined ? timeline.window.to - reach : from;
  const span = timeline && spanOf(timeline, start, to);
  const objects = changes.data?.pages.flatMap(({ entries }) => entries.map(({ object }) => object)) ?? [];
  const choose = (range: Span): void =>
    location.go(location.with({ ...NO_RANGE, from: formatTime(range.from), to: formatTime(range.to) }));
  return (
    <>
      <Toolbar title="Timeline">
        <span className="grow" />
        <Segments
          label="Range"
          current={location.get('last') ?? ((from ?? to) === undefined ? 'All' : '')}
          segments={[...Object.keys(REACHES), undefined].map((last) => ({
            key: last ?? 'All',
            content: last ?? 'All',
            href: location.with({ ...NO_RANGE, last }),
          }))}
        />
        {timeline && span && (
          <>
            <span className="flex flex-wrap items-center gap-1.5 text-xs">
              <RangeEnd end="from" span={span} /> <span className="text-muted">to</span>{' '}
              <RangeEnd end="to" span={span} />
            </span>
            <CompareRange range={endsOf(timeline.window, start, to)} />
            <ExportRecording span={span} kept={timeline.window} />
          </>
        )}
      </Toolbar>
      {timeline && span && (
        <div className="shrink-0 border-b bg-surface px-5 pt-3">
          <ActivityChart timeline={timeline} span={span} at={parseTime(location.get('at'))} onChoose={choose} />
          <div className="-mx-2 flex flex-wrap items-center gap-x-2 pb-1.5 text-xs">
            <Filters objects={objects} managers={timeline.managers} />
          </div>
        </div>
      )}
      <div className="flex min-h-0 grow flex-col overflow-y-auto px-5 py-3">
        {timeline === undefined &&
          (error ? (
            <Notice title="This timeline cannot be shown" action={isFiltered(location) ? <Reset /> : undefined}>
              {error.message}
            </Notice>
          ) : (
            <Waiting />
          ))}
        {timeline && span && (
          <div className="flex shrink-0 flex-col overflow-hidden rounded-xl border bg-surface shadow-card">
            <ChangeList
              query={changes}
              gaps={timeline.gaps}
              inner={inner}
              incidents={incidents}
              span={{ from: span.from, to: to ?? Infinity }}
              empty={<Empty since={timeline.window.from} />}
            />
          </div>
        )}
      </div>
    </>
  );
}

/** The chosen range, cut to what history holds. */
function spanOf({ window }: Timeline, from = window.from, to = window.to): Span {
  const inside = (time: number): number => Math.min(Math.max(time, window.from), window.to);
  return { from: inside(from), to: inside(to) };
}

function isFiltered(location: Location): boolean {
  return Object.keys(NO_FILTER).some((name) => location.get(name));
}

function Reset(): ReactNode {
  const location = useLocation();
  return (
    <AppLink href={location.with(NO_FILTER)} className={BUTTON}>
      Clear the range and filters
    </AppLink>
  );
}

function Empty({ since }: { since: number }): ReactNode {
  return isFiltered(useLocation()) ? (
    <Notice title="No change matches" action={<Reset />}>
      History begins on {momentOf(since)}.
    </Notice>
  ) : (
    <Notice title={`No change was seen since ${momentOf(since)}`}>Changes show here as they happen.</Notice>
  );
}
