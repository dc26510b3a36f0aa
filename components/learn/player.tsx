'use client';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { Playing } from '@/lib/learn/learn-view';
import { plainText } from '@/lib/learn/plain-text';
import { StepMap } from './step-map';
import { StepPanel } from './step-panel';
import { useProgress } from './use-progress';

/** One step of a walkthrough: its words beside its map, or below it where there is little width. */
export function Player(): ReactNode {
  const location = useLocation();
  const playing = useScreen((screen) => screen.playing);
  return (
    <>
      {/* The live region must exist before the first step, or screen readers would not announce that step. */}
      <div aria-live="polite" aria-atomic className="sr-only">
        {playing && <Arrival key={playing.step} playing={playing} />}
      </div>
      {playing === undefined && <Waiting />}
      {playing === null && (
        <Notice
          title="There is no such walkthrough"
          action={
            <AppLink href={location.to('/learn')} className={BUTTON}>
              See all walkthroughs
            </AppLink>
          }
        >
          None is called “{location.get('tour')}”. If it is your team’s, its file was renamed, removed, or has an error.
        </Notice>
      )}
      {playing && (
        <div className="flex min-h-0 grow flex-col-reverse @4xl:flex-row">
          <StepPanel playing={playing} />
          <StepMap place={playing.place} />
        </div>
      )}
    </>
  );
}

/** Records that a step was seen, and announces it only once, since its numbers may change every second. */
function Arrival({ playing: { outline, step, text } }: { playing: Playing }): ReactNode {
  const { visit } = useProgress();
  const onArrival = useEffectEvent(() => visit(outline.id, step));
  useEffect(() => onArrival(), []);
  const [words] = useState(() => {
    const index = outline.steps.findIndex(({ key }) => key === step);
    return `Step ${index + 1} of ${outline.steps.length}: ${outline.steps[index]?.title ?? ''}. ${plainText(text)}`;
  });
  return <p>{words}</p>;
}
