'use client';
import clsx from 'clsx';
import { Fragment, useState, type ReactNode } from 'react';
import { WrittenBy } from '@/components/audit/written-by';
import { useSourceStatus } from '@/components/live/live-screen';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { parseId } from '@/lib/k8s/identity';
import { counted, formatDuration, shortRevision } from '@/lib/k8s/text';
import type { ChangePage, EventEntry, ObjectChange, TimelineEntry, Unwatched } from '@/lib/views/timeline/timeline';
import { BriefFields, FullFields } from './field-diffs';
import { GapNote } from './gap-note';
import { Expander, MorePages, NoPages, Subject, Transition } from './row-parts';
import { clockOf, dayOf } from './times';
import { useChanges, type Pages } from './use-history';

type Props = {
  query: Pages<ChangePage>;
  /** The namespace that goes without saying. */
  within?: string | null;
  events?: string;
  gaps?: Unwatched[];
  empty: ReactNode;
};

/** Newest first, with the gaps where they fell. */
export function ChangeList({ query, gaps = [], empty, ...rest }: Props): ReactNode {
  const status = useSourceStatus();
  const entries = query.data?.pages.flatMap((page) => page.entries);
  if (entries === undefined) return <NoPages error={query.error} />;
  if (entries.length === 0) {
    return (
      <>
        <GapNote gaps={gaps} />
        {empty}
      </>
    );
  }
  const shown = status?.past?.at ?? Infinity;
  const gapsBetween = (earlier: number, later: number): ReactNode => (
    <GapNote as="li" gaps={gaps.filter(({ from }) => earlier <= from && from < later)} />
  );
  return (
    <div className="text-xs">
      <ol aria-label="Changes" className="divide-y">
        {entries.map((entry, index) => {
          const later = entries[index - 1]?.at;
          const day = dayOf(entry.at);
          return (
            <Fragment key={entry.id}>
              {later === undefined && entry.at > shown && <Heading>After the moment shown</Heading>}
              {gapsBetween(entry.at, later ?? Infinity)}
              {later !== undefined && later > shown && entry.at <= shown && <Heading>Up to the moment shown</Heading>}
              {day !== dayOf(later ?? status?.history?.to ?? 0) && <Heading>{day}</Heading>}
              <Row entry={entry} {...rest} />
            </Fragment>
          );
        })}
        {!query.hasNextPage && gapsBetween(0, entries.at(-1)?.at ?? 0)}
      </ol>
      <MorePages query={query} label="Show older" />
    </div>
  );
}

function Heading({ children }: { children: ReactNode }): ReactNode {
  return <li className="bg-sunken px-4 py-1 font-semibold text-muted">{children}</li>;
}

type RowProps = Pick<Props, 'within' | 'events'> & { entry: TimelineEntry };

function Row({ entry, within, events }: RowProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const change = entry.type === 'event' ? undefined : entry;
  return (
    <li
      data-entry={change?.revision ? 'revision' : change?.rollout ? 'rollout' : entry.type}
      className="flex items-start gap-x-3 py-2 pr-2 pl-4"
    >
      <time title={new Date(entry.at).toString()} className="w-13 shrink-0 leading-5 text-muted tabular-nums">
        {clockOf(entry.at)}
      </time>
      <div className="min-w-0 grow">
        <div className="flex items-start gap-1">
          <div className="flex min-w-0 grow flex-wrap items-center gap-x-2 leading-5">
            {/* A deleted object is shown as it last was. */}
            <Subject
              object={entry.object}
              category={entry.category}
              within={within}
              at={entry.type === 'deleted' ? entry.at - 1 : entry.at}
            />
            {entry.type === 'event' ? <EventHeadline event={entry} /> : <ChangeHeadline change={entry} />}
            {entry.foundLater && (
              <span
                title="It happened while Driftmap was not watching, no later than this."
                className="rounded-full border border-dashed border-wire px-1.5 text-2xs text-muted"
              >
                found later
              </span>
            )}
            {change && <Transition before={change.state.before} after={change.rollout?.state ?? change.state.after} />}
          </div>
          {change && (change.fields.length > 0 || change.rollout) ? (
            <Expander
              label={
                change.revision ? 'Changes of the revision' : change.rollout ? 'Steps of the rollout' : 'Fields in full'
              }
              isOpen={isOpen}
              onToggle={() => setOpen(!isOpen)}
            />
          ) : (
            <span className="w-7 shrink-0" />
          )}
        </div>
        {entry.type === 'event' && <p className="pr-8 text-muted wrap-anywhere">{entry.message}</p>}
        {change && (isOpen ? <Details change={change} events={events} /> : <BriefFields {...change} />)}
      </div>
    </li>
  );
}

function EventHeadline({ event: { warning, reason, count, reporter } }: { event: EventEntry }): ReactNode {
  return (
    <>
      <span className={clsx('flex items-center gap-1', warning ? 'font-medium text-progressing' : 'text-muted')}>
        {warning && <SeverityIcon severity="warning" size={13} />}
        Event {reason} {count > 1 && `×${count}`}
      </span>
      {reporter && <span className="truncate text-muted @max-xl:hidden">from {reporter}</span>}
    </>
  );
}

function ChangeHeadline({
  change: { type, rollout, revision, managers, audit, at },
}: {
  change: ObjectChange;
}): ReactNode {
  return (
    <>
      {revision ? (
        <span className="rounded-full bg-tint px-2 font-medium text-tone tone-accent">
          {revision.name === undefined ? 'uninstall' : `revision ${shortRevision(revision.name)}`},{' '}
          {counted(rollout?.entries ?? 0, 'change')}
        </span>
      ) : rollout ? (
        <span className="rounded-full bg-tint px-2 font-medium text-tone tone-accent">
          {type === 'created' ? type : 'rollout'}, {counted(rollout.entries, 'step')} in{' '}
          {formatDuration(rollout.lastAt - at)}
        </span>
      ) : (
        <span className={type === 'changed' ? 'text-muted' : 'font-semibold'}>{type}</span>
      )}
      {(managers.length > 0 || audit) && (
        <span className="min-w-0 text-muted wrap-anywhere">
          <WrittenBy managers={managers} audit={audit} />
        </span>
      )}
    </>
  );
}

function Details({ change, events }: { change: ObjectChange; events?: string }): ReactNode {
  const isCut = change.moreFields !== undefined || change.fields.some(({ clipped }) => clipped);
  return (
    <div className="pr-2">
      {isCut ? <WholeFields change={change} /> : change.fields.length > 0 && <FullFields {...change} />}
      {change.rollout && <RolloutSteps change={change} events={events} />}
    </div>
  );
}

function WholeFields({ change }: { change: ObjectChange }): ReactNode {
  const whole = useChanges({ change: change.id }).data?.pages[0]?.entries[0];
  return <FullFields {...(whole === undefined || whole.type === 'event' ? change : whole)} />;
}

function RolloutSteps({ change, events }: { change: ObjectChange; events?: string }): ReactNode {
  const query = useChanges({ rollout: change.id, events });
  return (
    <div className="mt-1 flex flex-col overflow-hidden rounded-md border">
      <ChangeList
        query={query}
        within={parseId(change.object).namespace}
        empty={<p className="p-2 text-muted">Nothing has followed yet.</p>}
      />
    </div>
  );
}
