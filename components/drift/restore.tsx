'use client';
import type { ReactNode } from 'react';
import { CopyButton } from '@/components/ui/copy-button';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { DriftReport } from '@/lib/analysis/drift/report';

/**
 * The restore command for the whole object, and what it cannot restore. A single field shows its own command instead.
 */
export function RestoreObject({ report: { restore, restoreNote, fields } }: { report: DriftReport }): ReactNode {
  const isOwn = restore !== undefined && !(fields.length === 1 && fields[0]?.restore === restore);
  if (!isOwn && restoreNote === undefined) return null;
  return (
    <div data-restore-object className="space-y-1.5 px-4 py-3">
      {isOwn && (
        <RestoreCommand label={restoreNote === undefined ? 'Restore all' : 'Restore in part'} command={restore} />
      )}
      {restoreNote !== undefined && (
        <p className="flex gap-1.5 text-xs wrap-anywhere">
          <SeverityIcon severity="info" size={13} className="mt-0.5" />
          {restoreNote}
        </p>
      )}
    </div>
  );
}

export function RestoreCommand({ label, command }: { label: string; command: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-md bg-canvas pl-2.5 text-2xs">
      <span className="shrink-0 py-1.5 text-muted">{label}</span>
      <code
        data-restore
        tabIndex={0}
        title="Click to see all of it"
        className="my-1.5 line-clamp-1 min-w-0 grow break-all focus:line-clamp-none"
      >
        {command}
      </code>
      <CopyButton text={command} label="Copy the command" />
    </div>
  );
}
