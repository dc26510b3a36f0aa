'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { getJson } from '@/components/live/api';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BriefFields } from '@/components/timeline/field-diffs';
import { StateGlyph } from '@/components/ui/state-glyph';
import { TONES } from '@/components/ui/tone';
import { OUTCOME_STATES } from '@/lib/analysis/releases/attempts';
import { parseId } from '@/lib/k8s/identity';
import { counted, shortRevision } from '@/lib/k8s/text';
import type { Release } from '@/lib/views/releases/releases';
import type { MemberChange, Revision, Revisions } from '@/lib/views/releases/revisions';

/**
 * History records a revision's changes slightly after its state, so poll. Helm revisions cost an API read, so poll
 * rarely.
 */
const REFRESH_MS = { history: 3000, helm: 60_000 };

export function RevisionList({ release: { node, revision, sync } }: { release: Release }): ReactNode {
  const location = useLocation();
  const url = location.to('/api/v1/revisions', { id: node.id });
  const { data, error } = useQuery({
    queryKey: [url, revision, sync, node.state],
    queryFn: ({ signal }) => getJson<Revisions>(url, signal),
    refetchInterval: REFRESH_MS[node.kind.endsWith('Release') ? 'helm' : 'history'],
    placeholderData: (previous, query) => (query?.queryKey[0] === url ? keepPreviousData(previous) : undefined),
  });
  const open = location.get('revision') ?? data?.revisions[0]?.name;
  return (
    <section
      aria-label="Revisions"
      className="flex shrink-0 flex-col bg-surface text-xs @max-6xl:h-2/5 @max-6xl:border-t @6xl:w-96 @6xl:border-l"
    >
      <h2 className="shrink-0 border-b px-4 py-2.5 text-sm font-semibold">Revisions</h2>
      {error && <p className="p-4 text-muted">They cannot be shown. {error.message}</p>}
      {data === undefined && !error && <Waiting />}
      {data?.revisions.length === 0 && <p className="p-4 text-muted">None is on record, or can be read here.</p>}
      <ol className="divide-y overflow-y-auto">
        {data?.revisions.map((each, index) => (
          <Item key={`${each.name} ${each.at ?? index}`} revision={each} isOpen={each.name === open} />
        ))}
      </ol>
    </section>
  );
}

function Item({ revision, isOpen }: { revision: Revision; isOpen: boolean }): ReactNode {
  const location = useLocation();
  const { name, outcome, at, note, message, changes, moreChanges = 0, unknown } = revision;
  const state = OUTCOME_STATES[outcome];
  return (
    <li data-revision={name}>
      <AppLink
        href={location.with({ revision: isOpen ? 'none' : name })}
        aria-expanded={isOpen}
        className="flex items-start gap-1.5 px-3 py-2 -outline-offset-2 hover:bg-sunken"
      >
        <ChevronRight size={14} aria-hidden className={`mt-px shrink-0 text-muted ${isOpen ? 'rotate-90' : ''}`} />
        <span className="min-w-0 grow">
          <span className="flex items-center gap-2">
            <code title={name} className="truncate font-semibold">
              {shortRevision(name)}
            </code>
            <span
              className={`flex shrink-0 items-center gap-1 ${TONES[state]} ${state === 'converged' ? 'text-muted' : 'font-medium text-tone'}`}
            >
              <StateGlyph state={state} size={10} />
              {outcome}
            </span>
            {at !== undefined && (
              <span className="ml-auto shrink-0 text-muted">
                <Age time={at} /> ago
              </span>
            )}
          </span>
          <span className="block truncate text-2xs text-muted">
            {[note, changes && `${counted(changes.length + moreChanges, 'object')} changed`]
              .filter(Boolean)
              .join(' · ')}
          </span>
        </span>
      </AppLink>
      {isOpen && (
        <div className="space-y-2 pr-3 pb-3 pl-8">
          {message !== undefined && <p className="wrap-anywhere">{message}</p>}
          {unknown !== undefined && <p className="text-muted">{unknown}</p>}
          {changes?.map((change, index) => (
            <Change key={index} change={change} />
          ))}
          {moreChanges > 0 && <p className="text-muted">and {counted(moreChanges, 'more object')}</p>}
        </div>
      )}
    </li>
  );
}

function Change({ change: { object, type, fields, moreFields } }: { change: MemberChange }): ReactNode {
  const location = useLocation();
  const { kind, name } = parseId(object);
  return (
    <div>
      <AppLink href={location.with({ selected: object })} className="group/link wrap-anywhere text-muted">
        {kind} <span className="font-medium text-ink group-hover/link:underline">{name}</span>{' '}
        {type !== 'changed' && type}
      </AppLink>
      <BriefFields fields={fields} moreFields={moreFields} most={fields.length} />
    </div>
  );
}
