'use client';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { useLocation } from '@/components/navigation/use-location';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import { CategoryPage } from './category-page';
import { CategoryTabs } from './category-tabs';
import { Poster } from './poster';
import { TablePage } from './table-page';

/** Three levels: all seven categories, one category, and a table of objects. */
export function HierarchyPage(): ReactNode {
  const location = useLocation();
  const hierarchy = useScreen((screen) => screen.hierarchy);
  const category = CATEGORIES.find((name) => name === location.get('category'));
  const kind = location.get('kind');
  if (kind !== undefined) {
    const subject = location.to('', { namespace: location.namespace, category, kind });
    return <TablePage key={subject} category={category} kind={kind} />;
  }
  return (
    <>
      <CategoryTabs current={category} />
      {hierarchy === undefined && <Waiting />}
      {hierarchy &&
        (category ? <CategoryPage category={category} {...hierarchy} /> : <Poster kinds={hierarchy.kinds} />)}
    </>
  );
}
