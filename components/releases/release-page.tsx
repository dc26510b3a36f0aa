'use client';
import { ReactFlowProvider } from '@xyflow/react';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useScreen, useViewKey } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { ExportMenu } from '@/components/map/export/export-menu';
import { MapBody } from '@/components/map/map-body';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Breadcrumbs } from '@/components/ui/breadcrumbs';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { StateLabel } from '@/components/ui/state-label';
import { TONES } from '@/components/ui/tone';
import { Toolbar } from '@/components/ui/toolbar';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { shortRevision } from '@/lib/k8s/text';
import type { Release } from '@/lib/views/releases/releases';
import { Drifted, kindOf, Members, sourceOf } from './release-facts';
import { RemoteMemberList } from './remote-members';
import { RevisionList } from './revision-list';

export function ReleasePage({ id }: { id: ObjectId }): ReactNode {
  const location = useLocation();
  const release = useScreen((screen) => screen.release);
  const viewKey = useViewKey();
  const list = location.to('/releases', { namespace: location.get('namespace') });
  const back = (
    <AppLink href={list} className={BUTTON}>
      Show all releases
    </AppLink>
  );
  return (
    <>
      <Toolbar>
        <Breadcrumbs label="Releases" above={[{ title: 'Releases', href: list }]} title={parseId(id).name} />
        {release && (
          <>
            <AppLink href={location.with({ selected: id, tab: undefined })} className={BUTTON}>
              Inspect
            </AppLink>
            {release.cluster === undefined && <ExportMenu />}
          </>
        )}
      </Toolbar>
      {release === undefined && <Waiting />}
      {release === null && (
        <Waiting>
          <Notice title={`${nameWithKind(id)} is not here`} action={back}>
            It was deleted, never existed, or cannot be seen from this source.
          </Notice>
        </Waiting>
      )}
      {release && (
        <div className="@container flex min-h-0 grow flex-col">
          <Summary release={release} />
          <div className="flex min-h-0 grow @max-6xl:flex-col">
            {release.cluster === undefined ? (
              <ReactFlowProvider key={viewKey}>
                <MapBody empty={<NoMembers />} />
              </ReactFlowProvider>
            ) : (
              <RemoteMemberList id={id} destination={release.cluster} />
            )}
            <RevisionList release={release} />
          </div>
        </div>
      )}
    </>
  );
}

function Summary({ release }: { release: Release }): ReactNode {
  const location = useLocation();
  const { node, sources, revision, sync, message, selfHeals, parent } = release;
  const trouble =
    node.state === 'converged' ? '' : [node.reason, message !== node.reason && message].filter(Boolean).join(': ');
  return (
    <div className="shrink-0 space-y-2 border-b bg-surface px-5 py-3 text-xs">
      {trouble !== '' && (
        <p className={clsx('line-clamp-3 rounded-lg bg-tint px-3 py-1.5 text-sm wrap-anywhere', TONES[node.state])}>
          {trouble}
        </p>
      )}
      <dl className="flex flex-wrap gap-x-8 gap-y-2">
        <Fact title={`${kindOf(release)} in ${node.namespace ?? ''}`}>
          <span className="flex items-center gap-2">
            <StateLabel state={node.state} />
            {sync !== undefined && <span className="text-muted">· {sync}</span>}
          </span>
        </Fact>
        {sources.length > 0 && (
          <Fact title="Source">
            {sources.map((source, index) => (
              <span key={index} className="block">
                {sourceOf(source).filter(Boolean).join(' · ')}
              </span>
            ))}
          </Fact>
        )}
        {revision !== undefined && (
          <Fact title="Revision">
            <code title={revision}>{shortRevision(revision)}</code>
          </Fact>
        )}
        <Fact title="Members">
          <Members release={release} />
        </Fact>
        <Fact title="Drifted">
          <Drifted count={release.drifted} />
        </Fact>
        <Fact title="Hand edits">{selfHeals ? 'are undone' : 'stay'}</Fact>
        {parent !== undefined && (
          <Fact title="Deployed by">
            <AppLink href={location.with({ release: parent, selected: undefined })} className="font-medium underline">
              {nameWithKind(parent)}
            </AppLink>
          </Fact>
        )}
      </dl>
    </div>
  );
}

function Fact({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="mb-0.5 text-2xs text-muted">{title}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </div>
  );
}

function NoMembers(): ReactNode {
  return (
    <Notice title="It has no members that can be seen">
      It has deployed nothing yet, or only where you may not look.
    </Notice>
  );
}
