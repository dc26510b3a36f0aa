'use client';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { Inspector } from '@/components/inspector/inspector';
import { DemoBar } from '@/components/learn/demo-bar';
import { LiveScreen, useIsOtherMoment } from '@/components/live/live-screen';
import { titleOf } from '@/components/navigation/pages';
import { useLocation } from '@/components/navigation/use-location';
import { Search } from '@/components/search/search';
import { Scrubber } from '@/components/timeline/scrubber';
import { useHydrated } from '@/components/ui/use-hydrated';
import type { Account } from '@/lib/api/account';
import { AccountMenu } from './account-menu';
import { ConnectionLight } from './connection-light';
import { Main, SkipLink } from './main';
import { NavRail } from './nav-rail';
import { ClusterPicker, NamespacePicker } from './pickers';
import { SourceGate } from './source-gate';
import { useScopeEpoch } from './use-scope-epoch';

/** How long an unused view stays cached, so that Back renders at once. */
const KEEP_UNUSED_MS = 30_000;

export function Frame({ account, children }: { account?: Account; children: ReactNode }): ReactNode {
  const isHydrated = useHydrated();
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
        <Title />
        <div className="flex h-dvh overflow-hidden max-sm:flex-col-reverse">
          <SkipLink />
          <NavRail />
          {/* A click or a paste before hydration would be lost. */}
          <div className={clsx('relative flex min-h-0 min-w-0 grow flex-col', !isHydrated && 'invisible')}>
            <header className="flex h-12 shrink-0 items-center gap-1 border-b bg-surface px-3 max-sm:gap-0 max-sm:px-1">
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

function Title(): ReactNode {
  const { pathname } = useLocation();
  const title = pathname === '/' ? undefined : titleOf(pathname);
  return <title>{title === undefined ? 'Driftmap' : `${title} · Driftmap`}</title>;
}

function Body({ children }: { children: ReactNode }): ReactNode {
  const epoch = useScopeEpoch();
  const isOtherMoment = useIsOtherMoment();
  return (
    <SourceGate>
      <div
        aria-busy={isOtherMoment}
        className={clsx(
          'relative flex min-h-0 grow max-lg:portrait:flex-col',
          // The dimming is delayed, so that fast playback does not flicker.
          isOtherMoment && 'opacity-35 transition-opacity delay-200',
        )}
      >
        <Main>{children}</Main>
        {/* The key resets the inspector when rights change, since it keeps log lines outside the query cache. */}
        <Inspector key={epoch} />
      </div>
    </SourceGate>
  );
}
