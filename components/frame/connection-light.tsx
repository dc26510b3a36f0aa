'use client';
import clsx from 'clsx';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { Age } from '@/components/live/age';
import type { HeldStatus } from '@/components/live/follow-screen';
import { useLink, useSourceStatus } from '@/components/live/live-screen';
import { FLEET_PATH } from '@/components/navigation/pages';
import { useLocation } from '@/components/navigation/use-location';
import { PopoverPanel } from '@/components/ui/floating';
import { StateGlyph } from '@/components/ui/state-glyph';
import { TONES } from '@/components/ui/tone';
import { groupBy, unique } from '@/lib/k8s/collections';
import { kindLabel } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import type { Light } from '@/lib/views/source-status';
import { lockOutOf } from './refusals';

const LIGHTS: Record<Light | 'past' | 'no access' | 'not live', { look: State; meaning: string }> = {
  live: { look: 'converged', meaning: 'Every kind is listed and watched. Changes show as they happen.' },
  syncing: { look: 'progressing', meaning: 'Kinds are being listed, workloads first. What is shown is current.' },
  stale: {
    look: 'degraded',
    meaning: 'What is shown may be out of date. Driftmap keeps trying, and catches up by itself.',
  },
  partial: {
    look: 'progressing',
    meaning: 'What is shown is live, but some kinds cannot be listed. Their objects are unseen, never missing.',
  },
  unreachable: { look: 'degraded', meaning: 'The cluster has not answered yet. Driftmap keeps trying.' },
  recording: { look: 'suspended', meaning: 'A recording, replayed at its own pace. No cluster is connected.' },
  past: { look: 'suspended', meaning: 'A past moment, rebuilt from history. Nothing on this page is live.' },
  'no access': { look: 'unknown', meaning: 'Nothing is shown until the cluster says that you may see it.' },
  'not live': { look: 'unknown', meaning: 'The server has refused this view. The page says why.' },
  files: { look: 'static', meaning: 'Objects read from files. What the files do not hold is unseen, never missing.' },
};

export function ConnectionLight(): ReactNode {
  const status = useSourceStatus();
  const link = useLink();
  // The fleet page shows a light for each cluster instead.
  if (useLocation().pathname === FLEET_PATH) return null;
  const isLost = link?.status === 'lost';
  const lockOut = lockOutOf(link);
  const isLockedOut = lockOut?.isPending === false;
  const isRefused = link?.status === 'refused' && lockOut === undefined;
  const shown = isRefused ? 'not live' : status?.past ? 'past' : (status?.light ?? 'syncing');
  const light = isLost ? 'stale' : isLockedOut ? 'no access' : shown;
  const { look, meaning } = LIGHTS[light];
  const isCalm = light === 'live' || light === 'files';
  return (
    <Popover.Root>
      <Popover.Trigger
        data-connection={light}
        className={clsx(
          'ml-1 flex h-8 shrink-0 items-center gap-1.5 rounded-md px-2.5 font-medium',
          TONES[look],
          isCalm ? 'hover:bg-sunken' : 'bg-tint text-tone',
        )}
      >
        <StateGlyph state={look} />
        <span className="first-letter:uppercase">{light}</span>
        {status?.limits && light === 'live' && <span className="font-normal text-muted">· your view</span>}
        {light === 'syncing' && status && status.progress.total > 0 && (
          <span className="tabular-nums">
            {status.progress.done}/{status.progress.total}
          </span>
        )}
        {isLost ? (
          <Age time={link.since} clock="browser" />
        ) : (
          light === 'stale' && status?.staleSince && <Age time={status.staleSince} />
        )}
      </Popover.Trigger>
      <PopoverPanel label="Connection" className="w-96 space-y-3 p-4">
        <div>
          <p className="font-semibold wrap-anywhere">{status?.source.name}</p>
          <p className="font-mono text-xs text-muted wrap-anywhere">{status?.source.location}</p>
        </div>
        <p>{status?.limits && light === 'live' ? 'Changes show as they happen.' : meaning}</p>
        {status?.limits && !isLockedOut && <Limits {...status.limits} />}
        {status && !isLockedOut && <Coverage status={status} />}
      </PopoverPanel>
    </Popover.Root>
  );
}

function Limits({ namespaces, namespaceTotal, hiddenKinds }: NonNullable<HeldStatus['limits']>): ReactNode {
  const more = namespaceTotal > namespaces.length ? `, and ${namespaceTotal - namespaces.length} more` : '';
  return (
    <div className="border-t pt-3 text-xs">
      <p className="font-semibold">Your view</p>
      <p className="mt-1 text-muted">
        You see what the cluster lets you list
        {namespaceTotal > 0 && `, with roles in ${namespaces.join(', ')}${more}`}. The rest is unseen, never missing, so
        a cause may lie outside your view.
      </p>
      {hiddenKinds.length > 0 && (
        <details className="mt-2">
          <summary className="cursor-pointer">{counted(hiddenKinds.length, 'kind')} that you may not list</summary>
          <p className="mt-1 text-muted">{unique(hiddenKinds.map(kindLabel)).sort().join(', ')}</p>
        </details>
      )}
    </div>
  );
}

function Coverage({ status }: { status: HeldStatus }): ReactNode {
  const groups = groupBy(
    status.blindSpots,
    (spot) => `${spot.status} ${spot.namespace === null ? 'across the cluster' : `in ${spot.namespace}`}`,
  );
  return (
    <>
      {[...groups].map(([title, blindSpots]) => (
        <div key={title} className="border-t pt-3 text-xs">
          <p className="font-semibold">
            {counted(blindSpots.length, 'kind')} {title}
          </p>
          <p className="mt-1 text-muted">
            {unique(blindSpots.map(({ kind }) => kindLabel(kind)))
              .sort()
              .join(', ')}
          </p>
          {blindSpots[0].status !== 'forbidden' && <p className="mt-1 wrap-anywhere">{blindSpots[0].message}</p>}
        </div>
      ))}
      {status.unreadable.map(({ message, fix }) => (
        <p key={message} className="border-t pt-3 text-xs wrap-anywhere">
          {message} <span className="text-muted">{fix}</span>
        </p>
      ))}
    </>
  );
}
