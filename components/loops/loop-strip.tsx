import clsx from 'clsx';
import type { ReactNode } from 'react';
import { writtenBy } from '@/lib/analysis/audit/names';
import { quoted } from '@/lib/analysis/loops/describe';
import { unique } from '@/lib/k8s/collections';
import type { LoopEvidence } from '@/lib/k8s/wire';

const MOST_STEPS = 6;

/** A loop's last steps, oldest first. Each value keeps its shade, so that an alternation shows as stripes. */
export function LoopStrip({ loop, className }: { loop: LoopEvidence; className?: string }): ReactNode {
  const steps = loop.steps.slice(-MOST_STEPS);
  const values = unique(steps.map(({ value }) => quoted(value))).sort();
  return (
    <div className={clsx('@container', className)}>
      <ol aria-label="The last steps of the loop" data-loop className="grid gap-0.5 @2xl:grid-cols-6 @2xl:gap-1">
        {steps.map(({ at, value, manager, subresource, audit }, index) => (
          <li
            key={index}
            className={clsx(
              'flex min-w-0 items-baseline gap-x-3 rounded-md border px-2 py-0.5 text-xs @2xl:flex-col @2xl:items-stretch @2xl:py-1.5',
              values.length === 2 && quoted(value) === values[1] ? 'border-line-strong bg-sunken' : 'bg-surface',
            )}
          >
            <time dateTime={at} className="shrink-0 text-2xs text-muted tabular-nums">
              {new Date(at).toLocaleTimeString([], { hourCycle: 'h23' })}
            </time>
            <code title={quoted(value)} className="min-w-4 grow truncate font-semibold">
              {quoted(value)}
            </code>
            {manager !== undefined && (
              <span
                title={`${writtenBy([manager], audit)}${subresource ? `, through ${subresource}` : ''}`}
                className="truncate text-2xs text-muted"
              >
                {writtenBy([manager], audit)}
              </span>
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}
