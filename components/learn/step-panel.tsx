'use client';
import clsx from 'clsx';
import { ArrowLeft, ArrowRight, Check, ChevronLeft } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { Button, MAIN_BUTTON } from '@/components/ui/button';
import type { Playing } from '@/lib/learn/learn-view';
import { LabTask } from './lab-task';
import { NoExample } from './no-example';
import { StepList, StepTrack } from './step-links';
import { StepText } from './step-text';
import { useProgress } from './use-progress';
import { useTrip } from './use-trip';

export function StepPanel({ playing }: { playing: Playing }): ReactNode {
  const { outline, step, text, task, lacking, unknownStep } = playing;
  const { steps } = outline;
  const location = useLocation();
  const trip = useTrip();
  const { visit } = useProgress();
  const indexOf = (key: string | undefined): number =>
    Math.max(
      0,
      steps.findIndex((each) => each.key === key),
    );
  const shown = indexOf(step);
  const isLast = shown === steps.length - 1;
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [step]);

  // Reads the step from the URL, which may be ahead of the render, so that no quick key press is lost.
  const asked = (): number | undefined => {
    const params = new URLSearchParams(window.location.search);
    return params.has('tour') ? indexOf(params.get('step') ?? undefined) : undefined;
  };
  const back = (): void => {
    const previous = steps[(asked() ?? 0) - 1];
    if (previous) location.go(trip.toStep(outline, previous.key));
  };
  const onward = (): void => {
    const next = steps[(asked() ?? Infinity) + 1];
    if (next) location.go(trip.toStep(outline, next.key));
    else if (asked() === shown) {
      visit(outline.id, step, true);
      location.go(trip.toShelf(outline));
    }
  };
  useShortcut('previousStep', back);
  // A key that is held down stops at the last step.
  useShortcut('nextStep', ({ repeat }) => !(repeat && isLast) && onward());

  return (
    <section
      aria-label="Walkthrough"
      data-step={step}
      className="flex h-[min(50%,28rem)] shrink-0 flex-col border-t bg-surface @4xl:h-auto @4xl:w-88 @4xl:border-t-0 @4xl:border-r @[96rem]:w-104"
    >
      <header className="flex h-10 shrink-0 items-center gap-1 border-b pr-5 pl-2.5">
        <AppLink
          href={trip.toShelf(outline)}
          aria-label="All walkthroughs"
          title="All walkthroughs"
          className="grid size-7 shrink-0 place-items-center rounded-md text-muted hover:bg-sunken hover:text-ink"
        >
          <ChevronLeft size={16} aria-hidden />
        </AppLink>
        <h1 title={outline.title} className="truncate font-semibold">
          {outline.title}
        </h1>
        <StepTrack
          outline={outline}
          current={step}
          className="ml-auto flex w-[min(14rem,40%)] shrink-0 pl-4 @4xl:hidden"
        />
      </header>
      <StepTrack
        outline={outline}
        current={step}
        className="relative -mb-3 hidden shrink-0 px-5 pt-1 @4xl:short:flex"
      />
      <div
        ref={scroller}
        className="flex min-h-0 grow flex-col overflow-y-auto -outline-offset-2"
        role="group"
        aria-label="Step"
        tabIndex={0}
      >
        <div
          key={step}
          className="flex max-w-3xl grow animate-appear flex-col gap-3 px-5 py-4 text-base leading-5.5 wrap-anywhere @max-4xl:short:gap-2 @max-4xl:short:py-3 @max-4xl:short:text-sm @max-4xl:short:leading-5 @4xl:py-5"
        >
          {unknownStep !== undefined && (
            <p role="status" className="rounded-lg bg-tint px-3 py-2 text-sm tone-progressing">
              This walkthrough has no step called “{unknownStep}”, so here is its first.
            </p>
          )}
          <h2 className="text-lg leading-6 font-semibold tracking-tight">{steps[shown]?.title}</h2>
          <StepText text={text} />
          {lacking && <NoExample playing={playing} />}
          {task && <LabTask task={task} onDone={() => shown === asked() && onward()} />}
        </div>
        <StepList outline={outline} current={step} className="@max-4xl:hidden short:hidden" />
      </div>
      <footer className="flex h-12 shrink-0 items-center justify-between gap-3 border-t px-5">
        <Button
          aria-disabled={shown === 0}
          title={withKey('Previous step', 'previousStep')}
          onClick={back}
          className="aria-disabled:cursor-default aria-disabled:opacity-40"
        >
          <ArrowLeft size={13} aria-hidden />
          Previous
        </Button>
        <span className="text-xs text-muted tabular-nums">
          Step {shown + 1} of {steps.length}
        </span>
        <button
          type="button"
          title={withKey(isLast ? 'Finish' : 'Next step', 'nextStep')}
          onClick={onward}
          className={clsx(MAIN_BUTTON, 'w-20 justify-center')}
        >
          {isLast ? 'Finish' : 'Next'}
          {isLast ? <Check size={13} aria-hidden /> : <ArrowRight size={13} aria-hidden />}
        </button>
      </footer>
    </section>
  );
}
