'use client';
import clsx from 'clsx';
import { BookOpen, CircleCheck, Diff, Package, RefreshCw, Siren, type LucideIcon } from 'lucide-react';
import { createElement, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { KindIcon } from '@/components/ui/kind-icon';
import { TONES } from '@/components/ui/tone';
import { own } from '@/lib/k8s/json';
import { counted } from '@/lib/k8s/text';
import type { Outline } from '@/lib/learn/learn-view';
import { standingIn } from '@/lib/learn/progress';
import { useProgress } from './use-progress';
import { useTrip } from './use-trip';

const STORY_ICONS: Record<string, LucideIcon> = {
  reconciliation: RefreshCw,
  incident: Siren,
  releases: Package,
  drift: Diff,
};

export function WalkthroughCard({ outline }: { outline: Outline }): ReactNode {
  const { id, title, summary, category, steps } = outline;
  const { seen, finished, resume } = standingIn(useProgress().progress, outline);
  return (
    <li className="flex min-w-0">
      <AppLink
        href={useTrip().toStep(outline, resume)}
        data-tour={id}
        className="flex min-w-0 grow flex-col gap-2 rounded-xl border bg-surface p-4 shadow-card hover:border-wire"
      >
        <div className="flex items-center gap-2.5">
          <span
            className={clsx(
              'grid size-8 shrink-0 place-items-center rounded-lg bg-tint text-tone',
              category ? TONES[category] : 'tone-accent',
            )}
          >
            {category ? (
              <KindIcon category={category} size={17} />
            ) : (
              createElement(own(STORY_ICONS, id) ?? BookOpen, { size: 17, 'aria-hidden': true })
            )}
          </span>
          <div className="min-w-0">
            {category && <p className="text-2xs text-muted capitalize">{category}</p>}
            <h3 className="leading-4.5 font-semibold wrap-anywhere">{title}</h3>
          </div>
        </div>
        <span className="grow text-muted wrap-anywhere">{summary}</span>
        <span className="mt-1 flex items-center justify-between gap-3 text-xs whitespace-nowrap text-muted">
          <span aria-hidden className="flex w-28 gap-0.5">
            {steps.map(({ key }) => (
              <span
                key={key}
                className={clsx(
                  'h-1 grow rounded-full',
                  seen.has(key) ? (finished ? 'bg-converged' : 'bg-accent') : 'bg-line',
                )}
              />
            ))}
          </span>
          {finished ? (
            <span className="flex items-center gap-1 font-medium text-converged">
              <CircleCheck size={13} aria-hidden />
              Finished
            </span>
          ) : seen.size > 0 ? (
            <span className="font-medium text-accent">
              Resume at step {steps.findIndex(({ key }) => key === resume) + 1}
            </span>
          ) : (
            counted(steps.length, 'step')
          )}
        </span>
      </AppLink>
    </li>
  );
}
