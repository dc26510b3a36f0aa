'use client';
import type { ReactNode } from 'react';
import { useLink, useSourceStatus } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { FLEET_PATH } from '@/components/navigation/pages';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { MessageNotice, Notice } from '@/components/ui/notice';
import { Main } from './main';
import { lockOutOf } from './refusals';
import { HistoryBar, TroubleBar } from './trouble-bars';

/** Shows problems with the data source below the page, or instead of the page when there is no data. */
export function SourceGate({ children }: { children: ReactNode }): ReactNode {
  const status = useSourceStatus();
  const link = useLink();
  const location = useLocation();
  if (location.pathname === FLEET_PATH) return children;
  if (link?.status === 'refused' && link.code === 'too-many-streams') {
    return (
      <Main>
        <MessageNotice message={link.message} />
      </Main>
    );
  }
  const lockOut = lockOutOf(link);
  if (lockOut) {
    return (
      <Main>
        <Notice title={lockOut.title}>
          <p className="text-ink">{lockOut.message}</p>
          <p className="mt-2">This page fills in by itself once that changes.</p>
        </Notice>
      </Main>
    );
  }
  if (link?.status === 'refused') {
    const isPast = location.get('at') !== undefined;
    const home = (
      <AppLink href={isPast ? location.with({ at: undefined }) : '/'} className={BUTTON}>
        {isPast ? 'Back to live' : 'Go to the overview'}
      </AppLink>
    );
    return (
      <Main>
        <Notice title={`This ${isPast ? 'moment' : 'view'} cannot be shown`} action={home}>
          {link.message}
        </Notice>
      </Main>
    );
  }
  if (status?.light === 'unreachable') {
    return (
      <Main>
        <Notice title={`Cannot read ${status.source.name}`}>
          <p className="text-ink">{status.problem?.message}</p>
          <p className="mt-2">{status.problem?.fix} Driftmap keeps trying.</p>
        </Notice>
      </Main>
    );
  }
  return (
    <>
      {children}
      <TroubleBar />
      <HistoryBar />
    </>
  );
}
