'use client';
import clsx from 'clsx';
import { EyeOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { send } from '@/components/live/send';
import { AppLink } from '@/components/navigation/app-link';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { Drifted } from '@/components/releases/release-facts';
import { Button, IconButton } from '@/components/ui/button';
import { LongName } from '@/components/ui/long-name';
import { Panel } from '@/components/ui/panel';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { StateBar } from '@/components/ui/state-bar';
import { StateGlyph } from '@/components/ui/state-glyph';
import { TONES } from '@/components/ui/tone';
import { counted } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import type { FleetCluster } from '@/lib/views/fleet/fleet';

const COLUMNS =
  'grid items-center gap-x-4 px-4 grid-cols-[minmax(0,1fr)_6.5rem_1.75rem] sm:grid-cols-[minmax(0,1fr)_6.5rem_minmax(0,2fr)_1.75rem] @4xl:grid-cols-[minmax(0,3fr)_6.5rem_6rem_5rem_minmax(0,6fr)_3rem_minmax(0,3fr)_1.75rem]';
const WIDE = 'hidden @4xl:block';

const STATUSES: Record<FleetCluster['status'], { look: State; word: string }> = {
  live: { look: 'converged', word: 'Live' },
  partial: { look: 'progressing', word: 'Partial' },
  syncing: { look: 'progressing', word: 'Syncing' },
  pending: { look: 'progressing', word: 'Waiting' },
  stale: { look: 'degraded', word: 'Stale' },
  unreachable: { look: 'degraded', word: 'Unreachable' },
  forbidden: { look: 'unknown', word: 'No access' },
  unwatched: { look: 'static', word: 'Not watched' },
  recording: { look: 'suspended', word: 'Recording' },
  files: { look: 'static', word: 'Files' },
};

type Choose = (clusters: readonly string[], method: 'POST' | 'DELETE') => void;

/** Watched clusters come first. Rows are not sorted by state, so they stay in place. */
export function ClusterTable({ clusters, onChoice }: { clusters: FleetCluster[]; onChoice: () => void }): ReactNode {
  const [refusal, setRefusal] = useState<string>();
  const unwatched = clusters.filter(({ watch }) => watch === undefined).map(({ name }) => name);
  const choose: Choose = (names, method) =>
    void Promise.all(names.map((cluster) => send(method, hrefOf('/api/v1/watched', { cluster })))).then((refusals) => {
      setRefusal(refusals.find(Boolean)?.message);
      onChoice();
    });
  const aside = (
    <span className="flex items-center gap-3">
      {unwatched.length === 0
        ? counted(clusters.length, 'cluster')
        : `${clusters.length - unwatched.length} of ${clusters.length} watched`}
      {unwatched.length > 1 && <Button onClick={() => choose(unwatched, 'POST')}>Watch all</Button>}
    </span>
  );
  return (
    <Panel title="Clusters" aside={aside}>
      {refusal !== undefined && (
        <p role="alert" className="border-b bg-tint px-4 py-2 text-xs tone-degraded">
          {refusal}
        </p>
      )}
      <div aria-hidden className={clsx(COLUMNS, 'border-b py-1.5 text-2xs font-medium text-muted')}>
        <span>Cluster</span>
        <span>Connection</span>
        <span className={WIDE}>Version</span>
        <span className={WIDE}>Objects</span>
        <span className="max-sm:hidden">Worst incident</span>
        <span className={clsx(WIDE, 'text-right')}>Drifted</span>
        <span className={WIDE}>Last change</span>
      </div>
      <ul className="divide-y">
        {clusters
          .toSorted((a, b) => Number(b.watch !== undefined) - Number(a.watch !== undefined))
          .map((cluster) => (
            <Row key={cluster.name} cluster={cluster} choose={choose} />
          ))}
      </ul>
    </Panel>
  );
}

function Row({ cluster, choose }: { cluster: FleetCluster; choose: Choose }): ReactNode {
  const { name, status, watch, version, summary, alertFailures = [] } = cluster;
  const namespace = useLocation().get('namespace');
  const to = (path: string, params = {}): string => hrefOf(path, { cluster: name, namespace, ...params });
  const { look, word } = STATUSES[status];
  const change = summary?.lastChange;
  return (
    <li data-cluster={name} data-status={status} className={clsx(COLUMNS, 'min-h-10 py-1.5 text-xs')}>
      <AppLink href={to('/')} className="min-w-0 text-sm font-medium hover:underline">
        <LongName name={name} />
      </AppLink>
      <span
        className={clsx(
          'flex items-center gap-1.5',
          TONES[look],
          look === 'degraded' ? 'font-medium text-tone' : 'text-muted',
        )}
      >
        <StateGlyph state={look} />
        {word}
      </span>
      <span title={version} className={clsx(WIDE, 'truncate tabular-nums')}>
        {version}
      </span>
      <span className={WIDE}>{summary && <StateBar counts={summary.counts} />}</span>
      <div className="min-w-0 max-sm:col-span-full max-sm:row-start-2 max-sm:mt-1">
        {watch === undefined ? (
          <span className="flex min-w-0 items-center gap-3 text-muted">
            <Button aria-label={`Watch ${name}`} className="text-ink" onClick={() => choose([name], 'POST')}>
              Watch
            </Button>
            <span className="truncate">Driftmap has not signed in to it.</span>
          </span>
        ) : (
          <Worst cluster={cluster} />
        )}
      </div>
      <span className={clsx(WIDE, 'text-right')}>
        {summary?.drifted !== undefined ? (
          <AppLink href={to('/drift', { show: 'drift' })} className="hover:underline">
            <Drifted count={summary.drifted} />
          </AppLink>
        ) : (
          summary && (
            <span title="Nothing here has a declaration to be compared with." className="text-muted">
              n/a
            </span>
          )
        )}
      </span>
      <span className={clsx(WIDE, 'truncate text-muted')}>
        {change ? (
          <AppLink href={to('/timeline', { object: change.object })} title={change.summary} className="hover:underline">
            <span className="text-ink">
              <Age time={change.at} clock={status === 'recording' ? 'source' : 'browser'} /> ago
            </span>{' '}
            {change.summary}
          </AppLink>
        ) : (
          summary && 'None seen'
        )}
      </span>
      <span>
        {watch !== undefined && watch !== 'always' && (
          <IconButton icon={EyeOff} label={`Stop watching ${name}`} onClick={() => choose([name], 'DELETE')} />
        )}
      </span>
      {alertFailures.map((failure) => (
        <p key={failure} className="col-span-full mt-1 flex gap-1.5 wrap-anywhere">
          <SeverityIcon severity="warning" size={14} className="mt-px" />
          Alerts are not being delivered. {failure}
        </p>
      ))}
    </li>
  );
}

/** A connection error is shown in preference to an incident, because the cluster's incidents are then out of date. */
function Worst({ cluster: { name, status, message, summary } }: { cluster: FleetCluster }): ReactNode {
  const worst = summary?.worst;
  if (summary === undefined || worst === undefined || status === 'stale') {
    const quiet = status === 'partial' ? 'None among the kinds that can be seen' : 'None';
    const text = message ?? (summary ? quiet : 'It has not been read yet.');
    return (
      <span
        title={message}
        className={clsx('line-clamp-2 wrap-anywhere', STATUSES[status].look !== 'degraded' && 'text-muted')}
      >
        {text}
      </span>
    );
  }
  return (
    <span className="flex min-w-0 items-center gap-1.5">
      <SeverityIcon severity={worst.severity} size={14} />
      <AppLink
        href={hrefOf('/map', { cluster: name, focus: worst.focus, selected: worst.culprit })}
        title={worst.sentence}
        className="line-clamp-2 font-medium wrap-anywhere hover:underline"
      >
        {worst.sentence}
      </AppLink>
      {summary.incidents > 1 && (
        <span className="shrink-0 text-muted tabular-nums">
          +{(summary.incidents - 1).toLocaleString('en-US')} more
        </span>
      )}
    </span>
  );
}
