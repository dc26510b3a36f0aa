'use client';
import clsx from 'clsx';
import { Fragment, useState, type ReactNode } from 'react';
import { WrittenBy } from '@/components/audit/written-by';
import { useSourceStatus } from '@/components/live/live-screen';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { parseId } from '@/lib/k8s/identity';
import { counted, formatDuration, shortRevision } from '@/lib/k8s/text';
import type { StoredIncident } from '@/lib/views/timeline/incidents';
import type { ChangePage, EventEntry, ObjectChange, TimelineEntry, Unwatched } from '@/lib/views/timeline/timeline';
import { BriefFields, FullFields } from './field-diffs';
import { GapNote } from './gap-note';
import { IncidentRow, momentsOf } from './incident-rows';
import { Clock, Expander, MorePages, NoPages, Subject, Transition } from './row-parts';
import { dayOf } from './times';
import { useChanges, type Filter, type Pages } from './use-history';

type Props = {
  query: Pages<ChangePage>;
  /** The namespace that is omitted from object names. */
  within?: string | null;
  /** The filter's `events` and `reactions`, for what is folded into an entry. */
  inner?: Filter;
  incidents?: StoredIncident[];
  /** The range that is shown, outside which an incident's opening or closing is left out. */
  span?: { from: number; to: number };
  gaps?: Unwatched[];
  empty: ReactNode;
};

/** Changes, newest first, with gaps in history shown at their place. */
export function ChangeList({ query, gaps = [], incidents = [], span, empty, ...rest }: Props): ReactNode {
  const status = useSourceStatus();
  const changes = query.data?.pages.flatMap((page) => page.entries);
  if (changes === undefined) return <NoPages error={query.error} />;
  const from = query.hasNextPage ? (changes.at(-1)?.at ?? 0) : (span?.from ?? 0);
  const moments = momentsOf(incidents).filter(({ at }) => at >= from && at <= (span?.to ?? Infinity));
  const entries = [...moments, ...changes].sort((a, b) => b.at - a.at);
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
              {'incident' in entry ? <IncidentRow moment={entry} /> : <Row entry={entry} {...rest} />}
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

type RowProps = Pick<Props, 'within' | 'inner'> & { entry: TimelineEntry };

function Row({ entry, within, inner }: RowProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const change = entry.type === 'event' ? undefined : entry;
  return (
    <li
      data-entry={change?.revision ? 'revision' : change?.rollout ? 'rollout' : entry.type}
      className="flex items-start gap-x-3 py-2 pr-2 pl-4"
    >
      <Clock at={entry.at} />
      <div className="min-w-0 grow">
        <div className="flex items-start gap-1">
          <div className="flex min-w-0 grow flex-wrap items-center gap-x-2 leading-5">
            {/* A deleted object links to the moment before its deletion. */}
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
            {/* With folded reactions, the state at this moment would not show their outcome. */}
            {change && change.reactions === undefined && (
              <Transition
                before={change.state.before}
                after={change.rollout?.failed ? 'degraded' : (change.rollout?.state ?? change.state.after)}
              />
            )}
          </div>
          {change && (change.fields.length > 0 || change.rollout || change.reactions) ? (
            <Expander
              label={
                change.revision
                  ? 'Changes of the revision'
                  : change.rollout
                    ? 'Steps of the rollout'
                    : change.reactions
                      ? 'Fields and reactions'
                      : 'Fields in full'
              }
              isOpen={isOpen}
              onToggle={() => setOpen(!isOpen)}
            />
          ) : (
            <span className="w-7 shrink-0" />
          )}
        </div>
        {entry.type === 'event' && <p className="pr-8 text-muted wrap-anywhere">{entry.message}</p>}
        {change && (isOpen ? <Details change={change} inner={inner} /> : <BriefFields {...change} />)}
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
  change: { type, rollout, revision, reactions, fields, managers, audit, at },
}: {
  change: ObjectChange;
}): ReactNode {
  const badge = clsx(
    'rounded-full bg-tint px-2 font-medium text-tone',
    rollout?.failed ? 'tone-degraded' : 'tone-accent',
  );
  // With folded reactions, the object's removal is among them, so the deletion is complete.
  const verb = fields.some(({ field }) => field === 'metadata.deletionTimestamp')
    ? reactions
      ? 'deleted'
      : 'deletion began'
    : type;
  return (
    <>
      {revision ? (
        <span className={badge}>
          {revision.name === undefined ? 'uninstall' : `revision ${shortRevision(revision.name)}`},{' '}
          {counted(rollout?.entries ?? 0, 'change')}
          {rollout?.failed && ', rollout failed'}
        </span>
      ) : rollout ? (
        <span className={badge}>
          {type === 'created'
            ? `${type}${rollout.failed ? ' and failed' : ''}`
            : rollout.failed
              ? 'rollout failed'
              : 'rollout'}
          , {counted(rollout.entries, 'step')} in {formatDuration(rollout.lastAt - at)}
        </span>
      ) : (
        <span className={verb === 'changed' ? 'text-muted' : 'font-semibold'}>{verb}</span>
      )}
      {(managers.length > 0 || audit) && (
        <span className="min-w-0 text-muted wrap-anywhere">
          <WrittenBy managers={managers} audit={audit} />
        </span>
      )}
      {reactions !== undefined && (
        <span className="rounded-full bg-sunken px-2 text-muted">{counted(reactions, 'reaction')}</span>
      )}
    </>
  );
}

function Details({ change, inner }: { change: ObjectChange; inner?: Filter }): ReactNode {
  const isCut = change.moreFields !== undefined || change.fields.some(({ clipped }) => clipped);
  return (
    <div className="pr-2">
      {isCut ? <WholeFields change={change} /> : change.fields.length > 0 && <FullFields {...change} />}
      {(change.rollout ?? change.reactions) && <Folded change={change} inner={inner} />}
    </div>
  );
}

function WholeFields({ change }: { change: ObjectChange }): ReactNode {
  const whole = useChanges({ change: change.id }).data?.pages[0]?.entries[0];
  return <FullFields {...(whole === undefined || whole.type === 'event' ? change : whole)} />;
}

function Folded({ change, inner }: { change: ObjectChange; inner?: Filter }): ReactNode {
  const query = useChanges({ ...inner, rollout: change.id });
  return (
    <div className="mt-1 flex flex-col overflow-hidden rounded-md border">
      <ChangeList
        query={query}
        inner={inner}
        within={parseId(change.object).namespace}
        empty={<p className="p-2 text-muted">Nothing has followed yet.</p>}
      />
    </div>
  );
}
