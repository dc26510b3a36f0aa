'use client';
import clsx from 'clsx';
import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { SeverityIcon } from '@/components/ui/severity-icon';
import type { DeclarationSource, DriftNotice } from '@/lib/analysis/drift/report';
import type { GitOpsStatus } from '@/lib/analysis/releases/gitops';
import { shortRevision } from '@/lib/k8s/text';

/** What an object was compared with. */
export function Declaration({ source }: { source: DeclarationSource }): ReactNode {
  switch (source.type) {
    case 'file':
      return (
        <>
          Declared {source.kustomized ? 'through' : 'in'}{' '}
          <code className="text-ink wrap-anywhere">
            {source.file}:{source.line}
          </code>
          {source.commit !== undefined && (
            <>
              {' '}
              at <code title={source.commit}>{shortRevision(source.commit)}</code>
            </>
          )}
          {source.uncommitted && ', with uncommitted changes'}
        </>
      );
    case 'helm':
      return `Declared by Helm release ${source.release}, revision ${source.revision} (${source.status})`;
    case 'last-applied':
      return 'Declared by its last-applied annotation';
    case 'baseline':
      return `Compared with baseline ${source.name}`;
    case 'none':
      return 'No declaration is at hand, so only hand edits can be told';
  }
}

/** What Argo CD or Flux says, in its own words. */
export function GitOps({ status }: { status: GitOpsStatus }): ReactNode {
  const location = useLocation();
  const { tool, kind, name, owner, sources, revision, sync, message, selfHeals } = status;
  return (
    <div className="flex w-full gap-2 rounded-md bg-canvas px-2.5 py-2 text-xs text-muted wrap-anywhere">
      <GitBranch size={14} aria-hidden className="mt-px shrink-0" />
      <div>
        <p>
          {tool} {kind}{' '}
          {owner === undefined ? (
            `${name}, which cannot be seen`
          ) : (
            <AppLink
              href={location.with({ selected: owner, tab: undefined })}
              className="font-medium text-ink underline"
            >
              {name}
            </AppLink>
          )}
          {sync !== undefined && (
            <>
              {' '}
              says{' '}
              <b className={clsx('font-semibold', /^(Synced|Ready)$/.test(sync) ? 'text-ink' : 'text-progressing')}>
                {sync}
              </b>
            </>
          )}
          {revision !== undefined && ` at ${shortRevision(revision)}`}
          {selfHeals && ', and reverts hand edits'}
        </p>
        {sources.map(({ url, path, chart, targetRevision }, index) => (
          <p key={index} className="font-mono text-2xs">
            {[url, path, chart, targetRevision].filter(Boolean).join(' · ')}
          </p>
        ))}
        {message !== undefined && <p>{message}</p>}
      </div>
    </div>
  );
}

export function Notices({ notices }: { notices: readonly DriftNotice[] }): ReactNode {
  return notices.map(({ message }) => (
    <p key={message} className="flex gap-2 rounded-lg bg-tint px-3 py-2 text-xs wrap-anywhere tone-suspended">
      <SeverityIcon severity="info" size={14} className="mt-px" />
      {message}
    </p>
  ));
}
