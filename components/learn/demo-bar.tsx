'use client';
import { FlaskConical, Undo2 } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { everySecond } from '@/components/live/age';
import { presentOf, type HeldStatus } from '@/components/live/follow-screen';
import { useSourceStatus } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import type { Playback } from '@/lib/k8s/source-info';
import { explainedBy } from '@/lib/learn/ids';
import { StoryControls } from './story-controls';
import { useTrip } from './use-trip';

/** The bar above every page of the demo: playback controls, or a link back to the user's own cluster. */
export function DemoBar(): ReactNode {
  const isChosen = useLocation().get('cluster') !== undefined;
  const status = useSourceStatus();
  if (status?.playback) return <Story playback={status.playback} status={status} />;
  return status?.source.isDemo && isChosen ? <WayBack /> : null;
}

function Bar({ children }: { children: ReactNode }): ReactNode {
  return (
    <section
      aria-label="Demo"
      className="flex h-10 shrink-0 items-center gap-2 border-b bg-tint pr-2 pl-5 text-xs tone-accent"
    >
      <FlaskConical size={14} aria-hidden className="shrink-0 text-accent" />
      {children}
    </section>
  );
}

function Story({ playback, status }: { playback: Playback; status: HeldStatus }): ReactNode {
  const location = useLocation();
  const secondsLeft = (): number => Math.ceil((playback.to - presentOf(status)) / 1000);
  const seconds = useSyncExternalStore(everySecond, secondsLeft, secondsLeft);
  const state = seconds === 0 ? 'ended' : playback.state;
  const headline = { playing: 'A story is playing', paused: 'The story is paused', ended: 'The story has ended' }[
    state
  ];
  return (
    <Bar>
      <p className="min-w-0 grow truncate">
        <strong role="status" className="font-semibold text-accent">
          {headline}
        </strong>
        {state === 'ended' ? '. ' : <span className="tabular-nums">, {seconds}s to go. </span>}
        <span className="max-sm:hidden">This is the demo, a recording of a small shop. </span>
        {location.pathname !== '/learn' && (
          <AppLink
            href={location.to('/learn', { tour: 'incident', at: undefined })}
            className="font-medium text-accent underline decoration-accent/35 underline-offset-2 hover:decoration-accent max-sm:hidden"
          >
            Start with your first incident
          </AppLink>
        )}
      </p>
      <StoryControls state={state} />
    </Bar>
  );
}

function WayBack(): ReactNode {
  const location = useLocation();
  const { home, isAway } = useTrip();
  if (!isAway) return null;
  const tour = location.get('tour');
  const sameStep = explainedBy(tour ?? '') === undefined && { tour, step: location.get('step') };
  return (
    <Bar>
      <p className="min-w-0 grow truncate">
        <strong className="mr-1 font-semibold text-accent">This is the demo,</strong>a recording of a small shop.
        Nothing here is from your cluster.
      </p>
      <AppLink href={hrefOf(location.pathname, { cluster: location.get('home'), ...sameStep })} className={BUTTON}>
        <Undo2 size={13} aria-hidden />
        <span className="max-w-48 truncate">Back to {home}</span>
      </AppLink>
    </Bar>
  );
}
