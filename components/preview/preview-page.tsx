'use client';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { DriftTabs } from '@/components/drift/drift-tabs';
import { request } from '@/components/live/api';
import { Waiting } from '@/components/live/waiting';
import { useLocation } from '@/components/navigation/use-location';
import { Notice } from '@/components/ui/notice';
import { Toolbar } from '@/components/ui/toolbar';
import type { JsonAnswers } from '@/lib/api/answers';
import { Outcome } from './outcome';
import { ProposalForm } from './proposal-form';

/** The parameters that make up a proposal. Pasted text may hold credentials, so it is never in the URL. */
const PROPOSING = ['delete', 'drain', 'upgradeTo', 'desired'];

export function PreviewPage(): ReactNode {
  const location = useLocation();
  const [sent, setSent] = useState({ manifests: '', count: 0 });
  const query = new URLSearchParams(
    [...location.params].filter(([name]) => [...PROPOSING, 'namespace', 'cluster'].includes(name)),
  );
  const hasProposal = sent.manifests.trim() !== '' || PROPOSING.some((name) => query.has(name));
  const { data, error, dataUpdatedAt } = useQuery({
    queryKey: ['preview', String(query), sent.count],
    queryFn: async ({ signal }) => {
      const init = {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ manifests: sent.manifests }),
        signal,
      };
      return (await (await request(`/api/v1/preview?${String(query)}`, init)).json()) as JsonAnswers['preview'];
    },
    enabled: hasProposal,
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
  });
  return (
    <>
      <Toolbar>
        <DriftTabs />
      </Toolbar>
      <div className="flex min-h-0 grow overflow-y-auto max-lg:flex-col">
        <ProposalForm onPreview={(manifests) => setSent({ manifests, count: sent.count + 1 })} />
        <div className="flex min-w-0 grow flex-col lg:overflow-y-auto">
          {!hasProposal ? (
            <Notice title="What would this change break?">
              Paste or drop manifests. Driftmap lays them over the cluster as it is now, and runs its rules on the
              result. Nothing is sent to the cluster. To preview a deletion or a drain, open the Impact tab of an object
              or a Node.
            </Notice>
          ) : error ? (
            <Notice title="This cannot be previewed">{error.message}</Notice>
          ) : data ? (
            <Outcome preview={data} name={`preview ${dataUpdatedAt}`} />
          ) : (
            <Waiting />
          )}
        </div>
      </div>
    </>
  );
}
