'use client';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Inspector } from '@/components/inspector/inspector';
import { DemoBar } from '@/components/learn/demo-bar';
import { LiveScreen } from '@/components/live/live-screen';
import { Search } from '@/components/search/search';
import { Scrubber } from '@/components/timeline/scrubber';
import type { Account } from '@/lib/api/account';
import { AccountMenu } from './account-menu';
import { ConnectionLight } from './connection-light';
import { Main, SkipLink } from './main';
import { NavRail } from './nav-rail';
import { ClusterPicker, NamespacePicker } from './pickers';
import { SourceGate } from './source-gate';
import { useScopeEpoch } from './use-scope-epoch';

/** A view left behind is kept briefly, so that Back draws at once. */
const KEEP_UNUSED_MS = 30_000;

export function Frame({ account, children }: { account?: Account; children: ReactNode }): ReactNode {
  const [client] = useState(
    () =>
      new QueryClient({
        defaultOptions: {
          queries: { gcTime: KEEP_UNUSED_MS, retry: false, networkMode: 'always' },
          mutations: { networkMode: 'always' },
        },
      }),
  );
  return (
    <QueryClientProvider client={client}>
      <LiveScreen>
        <div className="flex h-dvh overflow-hidden">
          <SkipLink />
          <NavRail />
          <div className="relative flex min-w-0 grow flex-col">
            <header className="flex h-12 shrink-0 items-center gap-1 border-b bg-surface px-3">
              <ClusterPicker />
              <span aria-hidden className="h-4 rotate-12 border-l border-line-strong" />
              <NamespacePicker />
              <span className="grow" />
              <Search />
              <ConnectionLight />
              {account && <AccountMenu account={account} />}
            </header>
            <DemoBar />
            <Body>{children}</Body>
            <Scrubber />
          </div>
        </div>
      </LiveScreen>
    </QueryClientProvider>
  );
}

function Body({ children }: { children: ReactNode }): ReactNode {
  const epoch = useScopeEpoch();
  return (
    <SourceGate>
      <div className="relative flex min-h-0 grow max-lg:portrait:flex-col">
        <Main>{children}</Main>
        {/* The inspector keeps log lines outside the query cache. */}
        <Inspector key={epoch} />
      </div>
    </SourceGate>
  );
}
