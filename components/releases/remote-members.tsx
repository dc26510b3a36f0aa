'use client';
import type { ReactNode } from 'react';
import { usePolled } from '@/components/live/use-polled';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { hrefOf } from '@/components/navigation/use-location';
import { Notice } from '@/components/ui/notice';
import { ObjectLink } from '@/components/ui/object-link';
import { Panel } from '@/components/ui/panel';
import { StateLabel } from '@/components/ui/state-label';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { NoAnswer, RemoteMembers } from '@/lib/views/fleet/fleet';

const POLL_MS = 3000;
const MOST_SHOWN = 300;

const WHY_NO_STATE: Record<NoAnswer['status'], string> = {
  unwatched: 'That cluster is not watched, so their states are unknown. Opening a member signs in to it.',
  pending: 'That cluster has not answered yet.',
  unreachable: 'That cluster cannot be read.',
  forbidden: 'You may not look into that cluster.',
};

/** The members of a release that deploys to `destination`, as links into that cluster. */
export function RemoteMemberList({ id, destination }: { id: ObjectId; destination: string }): ReactNode {
  const { data, error } = usePolled<RemoteMembers>('remote-members', { id, at: undefined }, POLL_MS);
  if (data === undefined && error === null) return <Waiting />;
  if (data?.cluster === undefined) {
    return (
      <Notice title="It deploys to another cluster">
        {error?.message ?? `Open ${destination} to see its members. No context on offer has that name or server.`}
      </Notice>
    );
  }
  const { cluster, members, inferred, noAnswer } = data;
  const note = noAnswer
    ? WHY_NO_STATE[noAnswer.status]
    : inferred &&
      `No context is called ${destination}, but only ${cluster} holds objects that this Application tracks.`;
  return (
    <div className="min-w-0 grow overflow-y-auto p-5">
      <Panel title={`Members in ${cluster}`} aside={counted(members.length, 'member')}>
        {note && <p className="border-b px-4 py-2 text-xs text-muted">{note}</p>}
        <ul className="divide-y text-xs">
          {members.slice(0, MOST_SHOWN).map(({ id: member, node }) => {
            const href = hrefOf('/map', { cluster, focus: member, selected: member });
            return (
              <li key={member} data-member={member} className="flex min-h-9 items-center gap-4 px-4 py-1">
                {node ? (
                  <>
                    <ObjectLink node={node} href={href} className="mr-auto" />
                    <span className="truncate text-muted">{node.reason ?? node.summary}</span>
                    <span className="w-24 shrink-0">
                      <StateLabel state={node.state} presence={node.presence} />
                    </span>
                  </>
                ) : (
                  <AppLink href={href} className="truncate font-medium hover:underline">
                    {nameWithKind(member)}
                  </AppLink>
                )}
              </li>
            );
          })}
          {members.length > MOST_SHOWN && (
            <li className="px-4 py-2 text-muted">And {counted(members.length - MOST_SHOWN, 'more', 'more')}.</li>
          )}
        </ul>
      </Panel>
    </div>
  );
}
