'use client';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '@/components/live/age';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { CopyButton } from '@/components/ui/copy-button';
import { namesOf } from '@/lib/analysis/audit/names';
import type { Suspect } from '@/lib/k8s/wire';
import { BriefFields } from './field-diffs';

type Props = { suspects?: Suspect[]; noSuspect?: string };

/** The likeliest change, in one line. */
export function SuspectLine({ suspects, noSuspect }: Props): ReactNode {
  const [first] = suspects ?? [];
  if (first === undefined)
    return (
      noSuspect && (
        <p data-no-suspect className="mt-0.5 text-muted">
          {noSuspect}
        </p>
      )
    );
  return (
    <p data-suspect={first.object} className="mt-0.5 wrap-anywhere">
      <History size={13} aria-hidden className="mr-1.5 inline align-[-2px] text-muted" />
      since {first.summary}
      <When suspect={first} />
    </p>
  );
}

/** Each suspect with its values and reason. Only the likeliest shows its undo command. */
export function SuspectList({ suspects, noSuspect }: Props): ReactNode {
  const [first, ...others] = suspects ?? [];
  if (first === undefined) return <SuspectLine noSuspect={noSuspect} />;
  return (
    <div className="mt-2 space-y-2 text-xs">
      <SuspectCard suspect={first} title="Suspect" />
      {others.length > 0 && (
        <details>
          <summary className="cursor-pointer text-muted">{others.length} less likely</summary>
          <div className="mt-2 space-y-2">
            {others.map((suspect) => (
              <SuspectCard key={`${suspect.object} ${suspect.at}`} suspect={suspect} />
            ))}
          </div>
        </details>
      )}
    </div>
  );
}

function SuspectCard({ suspect, title }: { suspect: Suspect; title?: string }): ReactNode {
  const location = useLocation();
  const { object, summary, values, why, undo, release } = suspect;
  return (
    <div data-suspect={object} className="space-y-1.5 rounded-md border bg-surface p-2.5">
      {title && <h3 className="text-2xs font-semibold tracking-wide text-muted uppercase">{title}</h3>}
      <p className="text-sm wrap-anywhere">
        <AppLink
          href={location.to('/timeline', { object })}
          title="Show it in the timeline"
          className="font-medium hover:underline"
        >
          {summary}
        </AppLink>
        <When suspect={suspect} />
      </p>
      <div>
        <BriefFields fields={values} />
      </div>
      <p className="text-muted wrap-anywhere">
        {why}
        {suspect.fromManagedFields && ' Only the time of that write is known, and not the earlier value.'}{' '}
        {release && (
          <AppLink href={location.to('/releases', { release: release.id })} className="text-accent underline">
            Open the release
          </AppLink>
        )}
      </p>
      {undo !== undefined && (
        <div className="flex items-center gap-2 rounded-md bg-sunken pl-2">
          <span className="shrink-0 text-muted">Undo</span>
          <code
            data-undo
            tabIndex={0}
            title={undo}
            className="my-1.5 line-clamp-3 min-w-0 grow font-mono text-2xs wrap-anywhere focus:line-clamp-none"
          >
            {undo}
          </code>
          <CopyButton text={undo} label="Copy the command that undoes it" />
        </div>
      )}
    </div>
  );
}

function When({ suspect: { at, audit } }: { suspect: Suspect }): ReactNode {
  return (
    <span className="text-muted">
      {audit && ` (${namesOf(audit)})`},{' '}
      <span className="whitespace-nowrap">
        <Age time={at} /> ago
      </span>
    </span>
  );
}
