'use client';
import type { ReactNode } from 'react';
import { useRoom } from '@/components/ui/use-room';
import { CATEGORY_TITLES, type Category } from '@/lib/k8s/vocabulary';
import { CATEGORY_GUIDES } from '@/lib/views/hierarchy/glossary';
import type { Hierarchy } from '@/lib/views/hierarchy/hierarchy';
import { fitScale, fitWidth, placeCategory } from '@/lib/views/hierarchy/placement';
import { CategoryLinks } from './category-links';
import { Drawing } from './drawing';
import { OtherKinds } from './other-kinds';
import { StackedKinds } from './stacked-kinds';

export function CategoryPage({ category, kinds, links }: { category: Category } & Hierarchy): ReactNode {
  const [measure, room] = useRoom();
  const placed = room && placeCategory(category, fitWidth(room.width));
  const scale = room && fitScale(room.width);
  return (
    <div className="overflow-y-auto">
      <div className="mx-auto flex max-w-[1500px] flex-col gap-4 px-5 py-4">
        <header className="flex flex-wrap items-baseline gap-x-3">
          <h1 className="text-lg font-semibold tracking-tight">{CATEGORY_TITLES[category]}</h1>
          <p className="text-muted">{CATEGORY_GUIDES[category].story}</p>
        </header>
        <div ref={measure} className="overflow-x-auto py-1">
          {placed &&
            (scale === undefined ? (
              <StackedKinds {...placed} kinds={kinds} home={category} />
            ) : (
              <Drawing placed={placed} scale={scale} kinds={kinds} home={category} />
            ))}
        </div>
        {placed && (
          <div className="grid items-start gap-4 @4xl:grid-cols-2">
            <OtherKinds category={category} kinds={kinds} drawn={placed.cards.map(({ kind }) => kind)} />
            <CategoryLinks links={links} />
          </div>
        )}
      </div>
    </div>
  );
}
