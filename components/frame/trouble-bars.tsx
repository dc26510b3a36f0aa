'use client';
import clsx from 'clsx';
import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { useLink, useSourceStatus } from '@/components/live/live-screen';
import { TONES } from '@/components/ui/tone';
import { counted } from '@/lib/k8s/text';
import type { Severity } from '@/lib/k8s/vocabulary';

/** The bar is below the page, so that nothing on the page moves when it appears. */
export function TroubleBar(): ReactNode {
  const status = useSourceStatus();
  const link = useLink();
  // Errors in a dump never clear, so they can be dismissed. Different errors bring the bar back.
  const [dismissed, setDismissed] = useState<string>();
  if (link?.status === 'lost') {
    return (
      <Bar severity="error" title="Stale">
        The Driftmap server has not answered for <Age time={link.since} clock="browser" />. This page recovers by itself
        when it is back.
      </Bar>
    );
  }
  if (status?.light === 'stale') {
    const cause = status.problem?.message ?? status.blindSpots.find((spot) => spot.status === 'stale')?.message;
    return (
      <Bar severity="error" title="Stale">
        {status.staleSince && (
          <>
            Last current <Age time={status.staleSince} /> ago.{' '}
          </>
        )}
        {cause} {status.problem?.fix}
      </Bar>
    );
  }
  const unreadable = status?.unreadable.filter(({ message }) => message !== status.history?.problem?.message) ?? [];
  const [first] = unreadable;
  const faults = unreadable.map(({ message }) => message).join('\n');
  if (first === undefined || faults === dismissed) return null;
  return (
    <Bar
      severity="warning"
      title={first.title ?? `${counted(unreadable.length, 'part')} of the input could not be read`}
      onDismiss={() => setDismissed(faults)}
    >
      {first.message} {unreadable.length > 1 && 'The connection light lists them all.'}
    </Bar>
  );
}

export function HistoryBar(): ReactNode {
  const problem = useSourceStatus()?.history?.problem;
  return (
    problem && (
      <Bar severity="warning" title="History">
        {problem.message} {problem.fix}
      </Bar>
    )
  );
}

type BarProps = { severity: Severity; title: string; onDismiss?: () => void; children: ReactNode };

function Bar({ severity, title, onDismiss, children }: BarProps): ReactNode {
  return (
    <div
      className={clsx(
        'flex shrink-0 items-center gap-3 border-t border-tone bg-tint px-4 py-2 text-xs wrap-anywhere',
        TONES[severity],
      )}
    >
      <p role="alert" className="min-w-0 grow">
        <strong className="mr-2 font-semibold text-tone">{title}</strong>
        {children}
      </p>
      {onDismiss && (
        <button
          type="button"
          aria-label="Dismiss"
          title="Dismiss"
          onClick={onDismiss}
          className="-my-1 grid size-6 shrink-0 place-items-center rounded-md text-muted hover:text-ink"
        >
          <X size={14} aria-hidden />
        </button>
      )}
    </div>
  );
}
