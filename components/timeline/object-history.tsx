'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Notice } from '@/components/ui/notice';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { ChangeList } from './change-list';
import { HistoryGate } from './history-gate';
import { useActivity, useChanges, useIncidents } from './use-history';

const FOLDED = { events: 'none', reactions: 'folded' };

/** The changes to an object and to all that it owns and uses. It needs only an id, so the object may be gone. */
export function ObjectHistory({ id }: { id: ObjectId }): ReactNode {
  return (
    <HistoryGate>
      <Changes id={id} />
    </HistoryGate>
  );
}

function Changes({ id }: { id: ObjectId }): ReactNode {
  const location = useLocation();
  const query = useChanges({ ...FOLDED, object: id, uses: 'true' });
  const incidents = useIncidents({ object: id });
  const gaps = useActivity({ object: id, events: 'none', buckets: 2 }).data?.gaps;
  return (
    <>
      <p className="flex justify-between gap-3 border-b px-4 py-2 text-xs text-muted">
        This object and all that it owns and uses
        <AppLink href={location.to('/timeline', { object: id })} className="text-accent underline">
          Open in the timeline
        </AppLink>
      </p>
      <ChangeList
        query={query}
        gaps={gaps}
        inner={FOLDED}
        incidents={incidents}
        within={parseId(id).namespace}
        empty={<Notice title="No change was seen">Changes show here as they happen.</Notice>}
      />
    </>
  );
}
