'use client';
import clsx from 'clsx';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import type { Outline } from '@/lib/learn/learn-view';
import { standingIn } from '@/lib/learn/progress';
import { useProgress } from './use-progress';
import { useTrip } from './use-trip';

type Props = { outline: Outline; current: string; className: string };

/** Every step by name. */
export function StepList({ outline, current, className }: Props): ReactNode {
  const trip = useTrip();
  const { seen } = standingIn(useProgress().progress, outline);
  return (
    <nav aria-label="Steps" className={clsx('border-t px-3 py-2', className)}>
      <ol>
        {outline.steps.map(({ key, title }, index) => (
          <li key={key}>
            <AppLink
              href={trip.toStep(outline, key)}
              aria-current={key === current ? 'step' : undefined}
              className={clsx(
                'flex h-6.5 items-center gap-2.5 rounded-md px-2 text-xs hover:bg-sunken',
                key === current ? 'font-semibold' : 'text-muted',
              )}
            >
              <span
                className={clsx(
                  'grid size-4.5 shrink-0 place-items-center rounded-full text-[10px] font-semibold tabular-nums tone-accent',
                  key === current
                    ? 'bg-accent text-surface'
                    : seen.has(key)
                      ? 'bg-tint text-accent'
                      : 'border border-line-strong',
                )}
              >
                {key !== current && seen.has(key) ? (
                  <Check size={11} strokeWidth={3} role="img" aria-label="Seen:" />
                ) : (
                  index + 1
                )}
              </span>
              <span className="truncate">{title}</span>
            </AppLink>
          </li>
        ))}
      </ol>
    </nav>
  );
}

/** Every step as a dash, where there is no room for names. */
export function StepTrack({ outline, current, className }: Props): ReactNode {
  const trip = useTrip();
  const { seen } = standingIn(useProgress().progress, outline);
  return (
    <nav aria-label="Steps" className={clsx('gap-1', className)}>
      {outline.steps.map(({ key, title }) => (
        <AppLink
          key={key}
          href={trip.toStep(outline, key)}
          title={title}
          aria-label={title}
          aria-current={key === current ? 'step' : undefined}
          className="flex h-7 grow items-center"
        >
          <span
            className={clsx(
              'h-1 grow rounded-full',
              key === current ? 'bg-accent' : seen.has(key) ? 'bg-accent/40' : 'bg-line',
            )}
          />
        </AppLink>
      ))}
    </nav>
  );
}
