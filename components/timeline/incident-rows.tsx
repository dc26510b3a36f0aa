'use client';
import clsx from 'clsx';
import { CircleCheck, Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { SeverityIcon } from '@/components/ui/severity-icon';
import { TONES } from '@/components/ui/tone';
import { formatDuration, formatTime } from '@/lib/k8s/text';
import type { StoredIncident } from '@/lib/views/timeline/incidents';
import { Clock, Expander } from './row-parts';
import { SuspectLine, SuspectList } from './suspects';

/** The opening or the closing of an incident. */
export type IncidentMoment = { type: 'opened' | 'closed'; id: string; at: number; incident: StoredIncident };

export function momentsOf(incidents: readonly StoredIncident[]): IncidentMoment[] {
  return incidents.flatMap((incident) =>
    (['opened', 'closed'] as const).flatMap((type) => {
      const at = incident[type];
      return at === undefined ? [] : { type, id: `${type} ${incident.id}`, at, incident };
    }),
  );
}

export function IncidentRow({ moment: { type, at, incident } }: { moment: IncidentMoment }): ReactNode {
  const location = useLocation();
  const [isOpen, setOpen] = useState(false);
  const { id, severity, sentence, opened, closed, suspects, affected, culprit } = incident;
  const isOpening = type === 'opened';
  const lasted =
    closed === undefined ? 'still open' : `${isOpening ? 'lasted' : 'after'} ${formatDuration(closed - opened)}`;
  // A closed incident links to its midpoint, when its symptoms are most likely all present.
  const moment = closed === undefined ? undefined : formatTime(Math.round((opened + closed) / 2));
  const told = { suspects, noSuspect: 'No known change explains it.' };
  return (
    <li
      data-entry={`incident-${type}`}
      className={clsx('flex items-start gap-x-3 py-2 pr-2 pl-4', isOpening && ['bg-tint', TONES[severity]])}
    >
      <Clock at={at} />
      <div className="min-w-0 grow leading-5">
        <p className="wrap-anywhere">
          <span className="mr-1.5 inline-block align-[-2px]">
            {isOpening ? (
              <SeverityIcon severity={severity} size={14} />
            ) : (
              <CircleCheck size={14} aria-hidden className="text-converged" />
            )}
          </span>
          <span className="mr-2 font-semibold">Incident {type}</span>
          <AppLink
            href={location.to('/map', { focus: affected[0] ?? culprit, selected: culprit, at: moment })}
            className={clsx('mr-2 hover:underline', !isOpening && 'text-muted')}
          >
            {sentence}
          </AppLink>
          <span className="whitespace-nowrap text-muted">({lasted})</span>
        </p>
        {isOpening && !isOpen && <SuspectLine {...told} />}
        {isOpen && (
          <div className="max-w-3xl space-y-2 pb-1">
            <SuspectList {...told} />
            <a
              href={location.to('/api/v1/post-mortem', { incident: String(id), namespace: undefined, at: undefined })}
              download
              className={BUTTON}
            >
              <Download size={13} aria-hidden />
              Export post-mortem
            </a>
          </div>
        )}
      </div>
      <Expander label="Suspects and post-mortem" isOpen={isOpen} onToggle={() => setOpen(!isOpen)} />
    </li>
  );
}
