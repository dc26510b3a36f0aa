'use client';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { ExplainNamespaces } from '@/components/explain/explain-links';
import { useScreen, useSourceStatus } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { AppLink } from '@/components/navigation/app-link';
import { MAIN_BUTTON } from '@/components/ui/button';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { Outline } from '@/lib/learn/learn-view';
import type { WalkthroughError } from '@/lib/learn/model';
import { standingIn } from '@/lib/learn/progress';
import { useProgress } from './use-progress';
import { useTrip } from './use-trip';
import { WalkthroughCard } from './walkthrough-card';

export function ShelfPage(): ReactNode {
  const shelf = useScreen((screen) => screen.shelf);
  if (shelf === undefined) return <Waiting />;
  const { stories, categories, team, errors } = shelf;
  const hasTeam = team.length + errors.length > 0;
  return (
    <div className="overflow-y-auto">
      <div className="mx-auto flex max-w-7xl flex-col gap-6 p-5 pb-8">
        <Welcome outlines={[...team, ...stories, ...categories]} />
        {hasTeam && (
          <Group title="From your team" hint="Written by the people who run this cluster.">
            {team.length > 0 && <Cards outlines={team} />}
            {errors.length > 0 && <FileErrors errors={errors} />}
          </Group>
        )}
        <Group title="How it works" hint="How objects get here, how they fail, and how they drift.">
          <Cards outlines={stories} />
        </Group>
        <Group title="What is in it" hint="Each category, from the top of its hierarchy down.">
          <Cards outlines={categories} />
        </Group>
        <Group title="Explain a namespace" hint="What runs, how requests get in, who deploys it and what is wrong now.">
          <ExplainNamespaces shelf={shelf} />
        </Group>
        {!hasTeam && (
          <p className="text-xs text-muted">
            Your team can add its own walkthroughs: put Markdown files in a folder, and start Driftmap with{' '}
            <code className="font-mono text-ink">--tours FOLDER</code>.
          </p>
        )}
      </div>
    </div>
  );
}

function Welcome({ outlines }: { outlines: readonly Outline[] }): ReactNode {
  const name = useSourceStatus()?.source.name;
  const trip = useTrip();
  const { progress } = useProgress();
  const open = outlines.filter((outline) => !standingIn(progress, outline).finished);
  const [begun] = progress.flatMap(({ tour }) => open.filter(({ id }) => id === tour));
  const next = begun ?? open[0];
  const href = next && trip.toStep(next, standingIn(progress, next).resume);
  const finished = outlines.length - open.length;
  return (
    <header className="flex flex-wrap items-end justify-between gap-x-8 gap-y-3 pt-1">
      <div className="min-w-0">
        <h1 className="text-xl font-semibold tracking-tight">Learn your way around</h1>
        <p className="mt-1 text-muted wrap-anywhere">
          Short walkthroughs on the real objects of <span className="font-medium text-ink">{name}</span>. Move through
          them with the arrow keys.
        </p>
      </div>
      <div className="flex max-w-full items-center gap-3">
        {finished > 0 && (
          <span className="shrink-0 text-xs text-muted tabular-nums">
            {finished} of {outlines.length} finished
          </span>
        )}
        {next && href && (
          <AppLink href={href} className={MAIN_BUTTON}>
            <span className="max-w-80 truncate">
              {begun ? 'Resume' : finished > 0 ? 'Next' : 'Start'}: {next.title}
            </span>
            <ArrowRight size={13} aria-hidden />
          </AppLink>
        )}
      </div>
    </header>
  );
}

function Group({ title, hint, children }: { title: string; hint: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-2.5">
      <header className="flex flex-wrap items-baseline gap-x-2.5">
        <h2 className="font-semibold">{title}</h2>
        <p className="text-xs text-muted">{hint}</p>
      </header>
      {children}
    </section>
  );
}

function Cards({ outlines }: { outlines: readonly Outline[] }): ReactNode {
  return (
    <ul className="grid gap-3 @xl:grid-cols-2 @5xl:grid-cols-4">
      {outlines.map((outline) => (
        <WalkthroughCard key={outline.id} outline={outline} />
      ))}
    </ul>
  );
}

function FileErrors({ errors }: { errors: readonly WalkthroughError[] }): ReactNode {
  return (
    <ul
      aria-label="Errors in the files"
      className="flex flex-col gap-1.5 rounded-xl border border-tone bg-tint px-4 py-3 tone-degraded"
    >
      {errors.map(({ file, line, message }, index) => (
        <li key={index} className="flex gap-2">
          <span className="flex h-5 items-center">
            <SeverityIcon severity="error" />
          </span>
          <span className="min-w-0 wrap-anywhere">
            <code className="mr-2 font-mono text-xs font-semibold">
              {line === undefined ? file : `${file}:${line}`}
            </code>
            {message}
          </span>
        </li>
      ))}
    </ul>
  );
}
