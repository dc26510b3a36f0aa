'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { Notice } from '@/components/ui/notice';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { nameWithKind } from '@/lib/k8s/identity';
import type { ObjectDetail } from '@/lib/views/object-detail';

export function EventsTab({ detail: { node, events, eventsSeen } }: { detail: ObjectDetail }): ReactNode {
  const location = useLocation();
  if (events.length === 0) {
    return eventsSeen ? (
      <Notice title="No events">Kubernetes forgets them after about an hour.</Notice>
    ) : (
      <Notice title="Events are unseen">This source has no list of them here, so there may be some.</Notice>
    );
  }
  return (
    <ol className="divide-y text-xs">
      {events.map(({ id, object, warning, reason, message, count, lastSeen }) => (
        <li key={id} className="px-4 py-2">
          <p className="flex items-center gap-1.5">
            {warning && <SeverityIcon severity="warning" size={13} />}
            <span className={clsx('font-semibold', warning && 'text-progressing')}>{reason}</span>
            {count > 1 && <span className="text-muted">×{count}</span>}
            <span className="min-w-0 grow truncate text-muted">
              {object !== node.id && (
                <AppLink href={location.with({ selected: object })} className="hover:text-ink hover:underline">
                  {nameWithKind(object)}
                </AppLink>
              )}
            </span>
            <span className="shrink-0 text-muted">
              <Age time={lastSeen} /> ago
            </span>
          </p>
          <p className="mt-0.5 wrap-anywhere">{message}</p>
        </li>
      ))}
    </ol>
  );
}
