'use client';
import type { ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { FilterInput } from '@/components/ui/filter-input';
import { Toolbar } from '@/components/ui/toolbar';
import { ReleaseList } from './release-list';
import { ReleasePage } from './release-page';

export function ReleasesPage(): ReactNode {
  const id = useLocation().get('release');
  if (id !== undefined) return <ReleasePage id={id} />;
  return (
    <>
      <Toolbar title="Releases">
        <span className="grow" />
        <FilterInput placeholder="Filter by name, source or state" />
      </Toolbar>
      <ReleaseList />
    </>
  );
}
