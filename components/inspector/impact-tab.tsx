'use client';
import clsx from 'clsx';
import { EyeOff, Info } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Fields } from '@/components/fields/fields';
import { usePolled } from '@/components/live/use-polled';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { ObjectLink } from '@/components/ui/object-link';
import { Section } from '@/components/ui/panel';
import { Remarks } from '@/components/ui/remarks';
import { StateLabel } from '@/components/ui/state-label';
import { isOfKind, nameWithKind } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { counted, listed } from '@/lib/k8s/text';
import type { ImpactEntry, ImpactGroup } from '@/lib/views/impact/groups';
import type { Impact } from '@/lib/views/impact/impact';
import type { ObjectDetail } from '@/lib/views/object-detail';

const REFRESH_MS = 2000;
const FIRST_SHOWN = 8;
const MOST_KINDS = 6;

export function ImpactTab({ detail: { node } }: { detail: ObjectDetail }): ReactNode {
  const isDeletion = useLocation().get('if') === 'deleted';
  const { data, error } = usePolled<Impact>('impact', { id: node.id }, REFRESH_MS);
  if (data === undefined)
    return error ? <Notice title="It could not be worked out">{error.message}</Notice> : <Waiting />;
  const { notes, groups } = isDeletion ? data.deletion : data.change;
  const deleted = isDeletion ? data.deletion.deleted : [];
  const total = deleted.reduce((sum, { count }) => sum + count, 0);
  const named = deleted.length > MOST_KINDS + 1 ? deleted.slice(0, MOST_KINDS) : deleted;
  const others = total - named.reduce((sum, { count }) => sum + count, 0);
  const kinds = [
    ...named.map(({ kind, count }) => counted(count, kind)),
    ...(others > 0 ? [counted(others, 'other')] : []),
  ];
  return (
    <>
      <div className="space-y-2 border-b px-4 py-3">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <h3 className="font-semibold">What depends on this</h3>
          <div role="group" aria-label="Scenario" className="flex rounded-md bg-sunken p-0.5">
            <Choice label="If changed" isChosen={!isDeletion} />
            <Choice label="If deleted" value="deleted" isChosen={isDeletion} />
          </div>
        </div>
        <PreviewLinks node={node} />
        {total > 0 && (
          <p className="rounded-lg bg-tint px-3 py-2 text-xs leading-5 tone-degraded">
            <strong className="font-semibold text-tone">
              {counted(total, 'object')} {total === 1 ? 'goes' : 'go'} with it:
            </strong>{' '}
            {listed(kinds, Infinity)}.
          </p>
        )}
        <Remarks icon={Info} texts={error ? [`This may be out of date: ${error.message}`, ...notes] : notes} />
        <Remarks icon={EyeOff} texts={data.caveats} />
      </div>
      {groups.length === 0 && (
        <Notice title={data.caveats.length > 0 ? 'Nothing that can be seen depends on it' : 'Nothing depends on it'}>
          A program may still read it through the API, which no field shows.
        </Notice>
      )}
      <div className="divide-y">
        {groups.map((group) => (
          <Group key={group.effect} group={group} within={node.kind === 'Namespace' ? node.name : node.namespace} />
        ))}
      </div>
    </>
  );
}

function PreviewLinks({ node: { id, kind, presence } }: { node: ObjectDetail['node'] }): ReactNode {
  const location = useLocation();
  if (location.get('at') !== undefined || (presence !== 'present' && kind !== 'Release')) return null;
  return (
    <p className="flex gap-2">
      {isOfKind(id, NODE) && (
        <AppLink href={location.to('/preview', { drain: id })} className={BUTTON}>
          Preview drain
        </AppLink>
      )}
      <AppLink href={location.to('/preview', { delete: id })} className={BUTTON}>
        Preview deletion
      </AppLink>
    </p>
  );
}

function Choice({ label, value, isChosen }: { label: string; value?: string; isChosen: boolean }): ReactNode {
  const location = useLocation();
  return (
    <button
      type="button"
      aria-pressed={isChosen}
      onClick={() => location.go(location.with({ if: value }), { replace: true })}
      className={clsx(
        'h-6 rounded px-2 text-xs font-medium',
        isChosen ? 'bg-surface shadow-card' : 'text-muted hover:text-ink',
      )}
    >
      {label}
    </button>
  );
}

function Group({ group, within }: { group: ImpactGroup; within: string | null }): ReactNode {
  const { title, meaning, outcome, total, entries } = group;
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole || entries.length <= FIRST_SHOWN + 2 ? entries : entries.slice(0, FIRST_SHOWN);
  const rest = `${(total - shown.length).toLocaleString('en-US')} more`;
  return (
    <Section
      title={title}
      aside={total > 1 && total.toLocaleString('en-US')}
      className={outcome === 'deleted' ? '[&_h3]:text-degraded' : '[&_h3]:text-ink'}
    >
      <p className="-mt-1 mb-2 text-xs text-muted">{meaning}</p>
      <ul className="space-y-2">
        {shown.map((entry) => (
          <Entry key={entry.node.id} entry={entry} within={within} />
        ))}
      </ul>
      {shown.length < entries.length ? (
        <button
          type="button"
          onClick={() => setWhole(true)}
          className="mt-2 text-xs font-medium text-accent hover:underline"
        >
          Show {rest}
        </button>
      ) : (
        shown.length < total && <p className="mt-2 text-xs text-muted">and {rest}</p>
      )}
    </Section>
  );
}

function Entry({ entry, within }: { entry: ImpactEntry; within: string | null }): ReactNode {
  const { node, pods, via, edges, inferred } = entry;
  return (
    <li data-dependent={node.id}>
      <div className="flex items-center gap-2">
        <ObjectLink node={node} within={within} />
        {inferred && (
          <span className="shrink-0 rounded border border-dashed border-line-strong px-1 text-2xs text-muted">
            inferred
          </span>
        )}
        <span className="ml-auto shrink-0 text-2xs text-muted tabular-nums">{pods > 0 && counted(pods, 'pod')}</span>
        {node.state !== 'converged' && <StateLabel state={node.state} presence={node.presence} className="text-2xs" />}
      </div>
      {via.length > 0 && (
        <p className="pl-5 text-2xs text-muted wrap-anywhere">through {via.map(nameWithKind).join(' → ')}</p>
      )}
      {/* Owner edges all have the same field, and the entry already says what is inferred or optional. */}
      <Fields
        edges={edges
          .filter(({ type }) => type !== 'owns')
          .map((edge) => ({ ...edge, inferred: undefined, optional: undefined }))}
      />
    </li>
  );
}
