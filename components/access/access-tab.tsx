'use client';
import { EyeOff, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePolled } from '@/components/live/use-polled';
import { Waiting } from '@/components/live/waiting';
import { Notice } from '@/components/ui/notice';
import { Remarks } from '@/components/ui/remarks';
import type { ObjectAccess } from '@/lib/analysis/rbac/object-access';
import type { ObjectDetail } from '@/lib/views/object-detail';
import { Identity } from './identity';
import { Writers } from './writers';

const REFRESH_MS = 2000;

export function AccessTab({ detail: { node } }: { detail: ObjectDetail }): ReactNode {
  const { data, error } = usePolled<ObjectAccess>('access', { id: node.id }, REFRESH_MS);
  if (data === undefined)
    return error ? <Notice title="It could not be worked out">{error.message}</Notice> : <Waiting />;
  const { change, status, identity, warnings, note } = data;
  const doubts = error ? [`This may be out of date: ${error.message}`, ...warnings] : warnings;
  const isSelf = identity?.subject === node.id;
  const rights = identity && <Identity identity={identity} isSelf={isSelf} within={node.namespace} />;
  return (
    <div className="divide-y">
      {doubts.length > 0 && (
        <div className="space-y-2 px-4 py-3">
          <Remarks icon={EyeOff} texts={doubts} />
        </div>
      )}
      {isSelf && rights}
      {change && <Writers name="change" title="Who can change this" writers={change} within={node.namespace} />}
      {status && <Writers name="status" title="Who can write its status" writers={status} within={node.namespace} />}
      {!isSelf && rights}
      <div className="px-4 py-3">
        <Remarks icon={Info} texts={[note]} />
      </div>
    </div>
  );
}
