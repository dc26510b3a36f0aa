'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { KindIcon } from '@/components/ui/kind-icon';
import { StateBar, WorstState } from '@/components/ui/state-bar';
import { totalOf } from '@/lib/k8s/state-counts';
import { CATEGORY_TITLES } from '@/lib/k8s/vocabulary';
import type { Overview } from '@/lib/views/overview';

export function Categories({ categories }: Pick<Overview, 'categories'>): ReactNode {
  const location = useLocation();
  return (
    <section aria-label="Categories" className="grid grid-cols-2 gap-3 @xl:grid-cols-4 @5xl:grid-cols-7">
      {categories.map(({ category, counts, isListed }) => (
        <AppLink
          key={category}
          href={location.to('/hierarchy', { namespace: location.namespace, category })}
          title={CATEGORY_TITLES[category]}
          className="flex flex-col gap-2 rounded-xl border bg-surface p-3 shadow-card hover:border-line-strong"
        >
          <span className="flex items-center gap-1.5 text-xs font-medium capitalize">
            <KindIcon category={category} size={15} />
            {category}
          </span>
          <span className="text-2xl leading-7 font-semibold tracking-tight tabular-nums">
            {isListed || totalOf(counts) > 0 ? totalOf(counts).toLocaleString('en-US') : '–'}
          </span>
          <StateBar counts={counts} />
          <span className="flex h-4 text-2xs text-muted">
            {isListed || totalOf(counts) > 0 ? <WorstState counts={counts} /> : 'none seen'}
          </span>
        </AppLink>
      ))}
    </section>
  );
}
