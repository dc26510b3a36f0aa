'use client';
import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Accept } from '@/components/decide/accept';
import { Age } from '@/components/live/age';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { SuspectLine } from '@/components/timeline/suspects';
import { ObjectLink } from '@/components/ui/object-link';
import { DriftIcon, SeverityIcon } from '@/components/ui/severity-icon';
import { TONES } from '@/components/ui/tone';
import type { IncidentEntry } from '@/lib/views/incident-entry';

/** One root cause. The row links to the affected workload's map, with the inspector on the culprit. */
export function IncidentRow({ incident }: { incident: IncidentEntry }): ReactNode {
  const location = useLocation();
  const { severity, sentence, since, culprit, affected, affectedTotal } = incident;
  const sufferer = affected[0] ?? culprit;
  const isDrift = incident.rule === 'drift';
  return (
    <li
      data-incident={incident.id}
      className={clsx(
        'relative flex items-start gap-3 px-4 py-3 hover:bg-tint max-sm:flex-wrap max-sm:justify-end',
        TONES[isDrift ? 'drift' : severity],
      )}
    >
      {isDrift ? <DriftIcon className="mt-0.5" /> : <SeverityIcon severity={severity} className="mt-0.5" />}
      <div className="min-w-0 grow max-sm:basis-[calc(100%-2rem)]">
        <AppLink
          href={location.to('/map', { focus: sufferer.id, selected: culprit.id, tab: isDrift ? 'drift' : undefined })}
          className="text-base font-medium wrap-anywhere after:absolute after:inset-0"
        >
          {sentence}
        </AppLink>
        <SuspectLine {...incident} />
        <div className="mt-1 flex flex-wrap items-center gap-x-4 gap-y-1 text-xs text-muted">
          {affected.map((node) => (
            <ObjectLink key={node.id} node={node} href={location.toObject(node.id)} className="relative" />
          ))}
          {affectedTotal > affected.length && <span>and {affectedTotal - affected.length} more</span>}
        </div>
      </div>
      {since !== undefined && (
        <span className="shrink-0 text-xs leading-5 text-muted">
          for <Age time={since} />
        </span>
      )}
      {incident.toAccept.length > 0 && (
        <span className="-my-1">
          <Accept findings={incident.toAccept} />
        </span>
      )}
      <ChevronRight size={16} aria-hidden className="mt-0.5 shrink-0 text-muted" />
    </li>
  );
}
