'use client';
import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSourceStatus } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { BUTTON } from '@/components/ui/button';
import type { Playing } from '@/lib/learn/learn-view';
import { useTrip } from './use-trip';

/** Offers to show the step on the demo. The step's own text has already said what the cluster lacks. */
export function NoExample({ playing }: { playing: Playing }): ReactNode {
  const location = useLocation();
  const isSyncing = useSourceStatus()?.light === 'syncing';
  const trip = useTrip();
  const href = playing.isOnDemoToo ? trip.toStepOnDemo(playing.outline, playing.step) : undefined;
  useShortcut('stepOnDemo', () => href !== undefined && location.go(href));
  if (href === undefined) return null;
  return (
    <div className="flex flex-col items-start gap-2 rounded-lg border border-dashed border-line-strong p-3 text-sm">
      <p className="text-muted">
        {isSyncing && 'The cluster is still being read, so one may yet appear. '}
        The demo, a recording of a small shop, has an example.
      </p>
      <AppLink href={href} title={withKey('See this step on the demo', 'stepOnDemo')} className={BUTTON}>
        <FlaskConical size={13} aria-hidden className="text-accent" />
        See this step on the demo
      </AppLink>
    </div>
  );
}
