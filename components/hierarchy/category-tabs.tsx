'use client';
import clsx from 'clsx';
import { Table2, Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { BUTTON } from '@/components/ui/button';
import { KindIcon } from '@/components/ui/kind-icon';
import { Segments } from '@/components/ui/segments';
import { Toolbar } from '@/components/ui/toolbar';
import { CATEGORIES, CATEGORY_TITLES, type Category } from '@/lib/k8s/vocabulary';
import { useHierarchyLinks } from './use-hierarchy-links';

export function CategoryTabs({ current }: { current?: Category }): ReactNode {
  const links = useHierarchyLinks();
  return (
    <Toolbar>
      <Segments
        label="Categories"
        current={current ?? ''}
        segments={[undefined, ...CATEGORIES].map((category) => ({
          key: category ?? '',
          href: links.diagram(category),
          title: category && CATEGORY_TITLES[category],
          content: (
            <>
              {category && <KindIcon category={category} />}
              <span
                className={clsx(
                  category && 'capitalize',
                  category && category !== current && 'sr-only @6xl:not-sr-only',
                )}
              >
                {category ?? 'All seven'}
              </span>
            </>
          ),
        }))}
      />
      <span className="grow" />
      <AppLink href={links.table(current)} className={BUTTON}>
        <Table2 size={13} aria-hidden />
        List objects
      </AppLink>
      <MapButton category={current} />
    </Toolbar>
  );
}

export function MapButton({ category }: { category?: Category }): ReactNode {
  return (
    <AppLink href={useHierarchyLinks().map(category)} className={BUTTON}>
      <Waypoints size={13} aria-hidden />
      Open on the map
    </AppLink>
  );
}
