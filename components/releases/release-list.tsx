'use client';
import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { ClearFilter } from '@/components/ui/filter-input';
import { Notice } from '@/components/ui/notice';
import { ObjectLink } from '@/components/ui/object-link';
import { Panel } from '@/components/ui/panel';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { StateLabel } from '@/components/ui/state-label';
import { counted, shortRevision } from '@/lib/k8s/text';
import type { Release } from '@/lib/views/releases/releases';
import type { ReleasesView } from '@/lib/views/releases/releases-view';
import { Drifted, kindOf, Members, sourceOf } from './release-facts';

const COLUMNS =
  'grid items-center gap-x-4 px-4 grid-cols-[minmax(0,1fr)_5.5rem_2.5rem] @3xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)_6.5rem_8rem_4.5rem] @5xl:grid-cols-[minmax(0,3fr)_minmax(0,4fr)_minmax(0,2fr)_6.5rem_8rem_4.5rem]';
/** Columns that are hidden when the inspector is open, and on a phone. */
const [WIDEST, WIDE] = ['hidden @5xl:block', 'hidden @3xl:block'];

export function ReleaseList(): ReactNode {
  const view = useScreen((screen) => screen.releases);
  if (view === undefined) return <Waiting />;
  const { order, rows, total, caveats } = view;
  return (
    <div className="@container flex grow flex-col overflow-y-auto">
      <div className="mx-auto flex w-full max-w-7xl grow flex-col gap-4 p-5 *:shrink-0">
        {caveats.map((caveat) => (
          <p key={caveat} className="flex gap-2 rounded-lg bg-tint px-3 py-2 text-xs tone-suspended">
            <SeverityIcon severity="info" size={14} className="mt-px" />
            {caveat}
          </p>
        ))}
        {total === 0 ? (
          <Empty />
        ) : (
          <Panel
            title="Releases"
            aside={
              total > order.length
                ? `The worst ${order.length} of ${total}. Filter to see others.`
                : counted(total, 'release')
            }
          >
            <div aria-hidden className={clsx(COLUMNS, 'border-b py-1.5 text-2xs font-medium text-muted')}>
              <span>Release</span>
              <span className={WIDEST}>Source</span>
              <span className={WIDE}>Revision</span>
              <span>State</span>
              <span className={WIDE}>Members</span>
              <span className="text-right">Drifted</span>
            </div>
            <ul className="divide-y">{order.map((id) => rows[id] && <Row key={id} release={rows[id]} />)}</ul>
          </Panel>
        )}
        <Unreleased view={view} />
      </div>
    </div>
  );
}

const Row = memo(function Row({ release }: { release: Release }): ReactNode {
  const location = useLocation();
  const { node, sources, revision, message, members } = release;
  const isQuiet = node.state === 'converged' || node.state === 'suspended';
  // Helm calls a release deployed however its pods fare.
  const failing = members.states.degraded ?? 0;
  const trouble = isQuiet
    ? failing > 0 && `${failing} of ${counted(members.total, 'member')} degraded`
    : [node.reason, message !== node.reason && message].filter(Boolean).join(': ');
  return (
    <li data-release={node.id} data-state={node.state}>
      <AppLink
        href={location.with({ release: node.id, q: undefined })}
        className={clsx(COLUMNS, 'py-2 text-xs -outline-offset-2 hover:bg-sunken')}
      >
        <span className="min-w-0">
          <span title={node.name} className="block truncate text-sm font-medium">
            {node.name}
          </span>
          <span className="block truncate text-2xs text-muted">
            {kindOf(release)} in {node.namespace}
          </span>
        </span>
        <span className={clsx(WIDEST, 'min-w-0')}>
          {sources.map(sourceOf).map(([first, second], index) => (
            <span key={index} title={`${first} ${second}`} className="block">
              <span className="block truncate">{first}</span>
              <span className="block truncate text-2xs text-muted">{second}</span>
            </span>
          ))}
        </span>
        <code title={revision} className={clsx(WIDE, 'truncate text-2xs')}>
          {revision === undefined ? '' : shortRevision(revision)}
        </code>
        <StateLabel state={node.state} />
        <span className={WIDE}>
          <Members release={release} />
        </span>
        <span className="text-right">
          <Drifted count={release.drifted} />
        </span>
        {trouble && (
          <span
            title={trouble}
            className={clsx(
              'col-span-full mt-1 truncate',
              isQuiet || node.state === 'degraded' ? 'text-degraded' : 'text-muted',
            )}
          >
            {trouble}
          </span>
        )}
      </AppLink>
    </li>
  );
});

function Unreleased({ view: { unreleased, unreleasedTotal } }: { view: ReleasesView }): ReactNode {
  if (unreleasedTotal === 0) return null;
  const aside =
    unreleasedTotal > unreleased.length
      ? `The first ${unreleased.length} of ${unreleasedTotal.toLocaleString('en-US')}`
      : counted(unreleasedTotal, 'workload');
  return (
    <Panel title="Workloads that no release deploys" aside={aside}>
      <ul className="divide-y text-xs">
        {unreleased.map((node) => (
          <li key={node.id} className="flex min-h-9 items-center gap-4 px-4 py-1">
            <ObjectLink node={node} className="mr-auto" />
            <span className={clsx(WIDE, 'truncate text-muted')}>{node.summary}</span>
            <StateLabel state={node.state} className="w-24" />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Empty(): ReactNode {
  const location = useLocation();
  if (location.get('q')) return <Notice title="No release matches the filter" action={<ClearFilter />} />;
  return (
    <Notice title={`No release can be seen ${location.namespace === undefined ? 'here' : `in ${location.namespace}`}`}>
      A release is a Helm release, an Argo CD Application, or a Flux Kustomization or HelmRelease. Each shows here as
      soon as it is installed.
    </Notice>
  );
}
