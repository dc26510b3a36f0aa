'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { DRIFT_PAGES } from '@/components/navigation/pages';
import { useLocation } from '@/components/navigation/use-location';

/** Tabs that switch between the pages under Drift, shown in place of the toolbar's title. */
export function DriftTabs(): ReactNode {
  const location = useLocation();
  return (
    <>
      <h1 className="sr-only">{DRIFT_PAGES.find(({ path }) => path === location.pathname)?.title}</h1>
      <nav aria-label="Drift views" className="-my-[5px] flex shrink-0 gap-4 pr-2">
        {DRIFT_PAGES.map(({ path, title }) => (
          <AppLink
            key={path}
            href={location.to(path, { namespace: location.namespace })}
            aria-current={path === location.pathname ? 'page' : undefined}
            className={clsx(
              'flex h-[39px] items-center border-y-2 border-transparent font-semibold',
              path === location.pathname ? 'border-b-accent' : 'text-muted hover:text-ink',
            )}
          >
            {title}
          </AppLink>
        ))}
      </nav>
    </>
  );
}
