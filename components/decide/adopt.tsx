'use client';
import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { ChevronRight, Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { getJson } from '@/components/live/api';
import { useLocation } from '@/components/navigation/use-location';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { download } from '@/components/ui/download';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { Adoption } from '@/lib/analysis/drift/adoption';
import type { DriftReport } from '@/lib/analysis/drift/report';

const LINE_LOOKS: Partial<Record<string, string>> = {
  '+': 'bg-converged/10',
  '-': 'bg-degraded/10',
  '@': 'text-muted',
};

/**
 * Offers a patch that makes the file match the cluster. The patch is fetched only when opened, since it reads files.
 */
export function Adopt({ report }: { report: DriftReport }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const isPast = useLocation().get('at') !== undefined;
  if (isPast || report.declaration.type !== 'file' || report.fields.every(({ field }) => field === undefined))
    return null;
  return (
    <details data-adopt className="group" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="flex list-none items-center gap-1.5 px-4 py-2.5 text-xs font-medium hover:bg-sunken">
        <ChevronRight size={13} aria-hidden className="shrink-0 text-muted group-open:rotate-90" />
        Adopt
        <span className="truncate font-normal text-muted">Put the live values into the files</span>
      </summary>
      {isOpen && <Patch report={report} />}
    </details>
  );
}

function Patch({ report: { id, fields, declaration } }: { report: DriftReport }): ReactNode {
  // Accepted drift is temporary, so it is left out of the patch unless every field is accepted.
  const accepted = String(fields.every((field) => field.accepted));
  const url = useLocation().to('/api/v1/adopt', { id, accepted });
  const { data, error } = useQuery({
    queryKey: [url, declaration, fields],
    queryFn: ({ signal }) => getJson<Adoption>(url, signal),
    gcTime: 0,
  });
  if (data === undefined) {
    return (
      <p className={clsx('px-4 pb-3 text-xs', error ? 'text-degraded' : 'text-muted')}>
        {error?.message ?? 'Reading the files…'}
      </p>
    );
  }
  const { patch, command } = data;
  return (
    <div className="space-y-2 px-4 pb-3 text-xs">
      {patch !== undefined && (
        <div className="overflow-hidden rounded-md border">
          <div className="flex items-center border-b bg-canvas pl-2.5">
            <code className="min-w-0 grow truncate text-2xs" title="Run it at the top of the checkout">
              {command}
            </code>
            <CopyButton text={patch} label="Copy the patch" />
            <IconButton
              icon={Download}
              label="Download adopt.patch"
              onClick={() => download(new Blob([patch], { type: 'text/x-diff' }), 'adopt.patch')}
            />
          </div>
          <pre tabIndex={0} aria-label="Patch" className="grid max-h-80 overflow-auto py-1 text-2xs">
            {patch
              .trimEnd()
              .split(/\r?\n/)
              .map((line, index) => (
                <span
                  key={index}
                  className={clsx(
                    'px-2.5',
                    /^(diff |--- |\+\+\+ )/.test(line) ? 'text-muted' : LINE_LOOKS[line.charAt(0)],
                  )}
                >
                  {line}
                </span>
              ))}
          </pre>
        </div>
      )}
      {data.fields.map(
        ({ finding, field, note }) =>
          note !== undefined && (
            <p key={finding} className="flex gap-1.5 wrap-anywhere">
              <SeverityIcon severity="info" size={13} className="mt-0.5" />
              <span>
                No patch for <code className="text-2xs">{field}</code>. {note}
              </span>
            </p>
          ),
      )}
    </div>
  );
}
