'use client';
import type { ReactNode } from 'react';
import { WrittenBy } from '@/components/audit/written-by';
import { Age } from '@/components/live/age';
import { useSourceStatus } from '@/components/live/live-screen';
import { ObjectLink } from '@/components/ui/object-link';
import { Panel } from '@/components/ui/panel';
import type { Overview } from '@/lib/views/overview';

export function RecentChanges({ changes }: Pick<Overview, 'changes'>): ReactNode {
  const status = useSourceStatus();
  const isFiles = status?.source.type === 'files';
  // Only a few recent changes are kept, and a limited viewer may be allowed to see none of them.
  const none = status?.limits
    ? 'Nothing in your view has changed lately.'
    : 'Nothing has changed since Driftmap started watching.';
  return (
    <Panel title="Recent changes">
      {changes.length === 0 && (
        <p className="p-4 text-muted">
          {isFiles ? 'Files hold one moment, so nothing changes.' : `${none} Changes appear here as they happen.`}
        </p>
      )}
      <ul className="divide-y">
        {changes.map(({ node, at, type, note, audit }) => (
          <li key={node.id} className="flex min-h-9 items-center gap-3 px-4 py-1">
            <ObjectLink node={node} />
            <span title={note} className="min-w-16 flex-1 truncate text-right text-xs text-muted">
              {note ?? type}
              {audit && (note === undefined ? ' ' : ', after an edit ')}
              <WrittenBy audit={audit} />
            </span>
            <span className="w-14 shrink-0 text-right text-xs text-muted">
              <Age time={at} /> ago
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
