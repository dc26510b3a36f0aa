'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { KindIcon } from '@/components/ui/kind-icon';
import { WorstState } from '@/components/ui/state-bar';
import { TONES } from '@/components/ui/tone';
import { useRoom } from '@/components/ui/use-room';
import { sumCounts, totalOf, worstOf } from '@/lib/k8s/state-counts';
import { CATEGORIES, CATEGORY_TITLES, type Category } from '@/lib/k8s/vocabulary';
import type { Box } from '@/lib/views/geometry';
import { CATEGORY_GUIDES } from '@/lib/views/hierarchy/glossary';
import type { Hierarchy } from '@/lib/views/hierarchy/hierarchy';
import { fitScale, fitWidth, placePoster, REGION_HEADER, type Placed } from '@/lib/views/hierarchy/placement';
import type { Region } from '@/lib/views/hierarchy/poster';
import { Drawing } from './drawing';
import { StackedKinds } from './stacked-kinds';
import { useHierarchyLinks } from './use-hierarchy-links';

const REGION = 'bg-[color-mix(in_srgb,var(--tone)_6%,var(--color-surface))]';

export function Poster({ kinds }: Pick<Hierarchy, 'kinds'>): ReactNode {
  const [measure, room] = useRoom();
  const placed = room && placePoster({ ...room, width: fitWidth(room.width) });
  const scale = room && fitScale(room.width);
  return (
    <div ref={measure} className="min-h-0 grow overflow-auto px-4 py-3">
      <h1 className="sr-only">Hierarchy</h1>
      {placed && scale === undefined && <StackedPoster placed={placed} kinds={kinds} />}
      {placed && scale !== undefined && (
        <Drawing placed={placed} scale={scale} kinds={kinds}>
          {placed.regions.map((region) => (
            <CategoryRegion key={region.category} region={region} kinds={kinds} />
          ))}
        </Drawing>
      )}
    </div>
  );
}

function StackedPoster({ placed: { cards, arrows }, kinds }: { placed: Placed } & Pick<Hierarchy, 'kinds'>): ReactNode {
  const links = useHierarchyLinks();
  return CATEGORIES.map((category) => (
    <section key={category} className={clsx('mb-3 rounded-xl border px-3 pb-2', REGION, TONES[category])}>
      <AppLink href={links.diagram(category)} data-category={category} className="group flex flex-col">
        <RegionTitle category={category} kinds={kinds} isWide />
      </AppLink>
      <StackedKinds
        cards={cards.filter(({ kind }) => kinds[kind]?.category === category)}
        arrows={arrows}
        kinds={kinds}
      />
    </section>
  ));
}

function CategoryRegion({ region, kinds }: { region: Region & { box: Box } } & Pick<Hierarchy, 'kinds'>): ReactNode {
  const { category, band, span, box } = region;
  return (
    <AppLink
      href={useHierarchyLinks().diagram(category)}
      title={`${CATEGORY_TITLES[category]}: open all its kinds`}
      data-category={category}
      style={{ left: box.x, top: box.y, width: box.width, height: box.height }}
      className={clsx(
        'group absolute flex flex-col rounded-xl border px-3 hover:border-tone',
        REGION,
        TONES[category],
        band === 1 && 'justify-end',
      )}
    >
      <RegionTitle category={category} kinds={kinds} isWide={span > 1} />
    </AppLink>
  );
}

type TitleProps = { category: Category; isWide: boolean } & Pick<Hierarchy, 'kinds'>;

/** The count and state cover the whole category, so that trouble shows even in a kind that is not drawn. */
function RegionTitle({ category, kinds, isWide }: TitleProps): ReactNode {
  const own = Object.values(kinds).filter((kind) => kind.category === category && kind.sight !== 'implied');
  const counts = sumCounts(own.filter(({ clusterWide }) => !clusterWide).map((kind) => kind.counts));
  const total = totalOf(counts);
  const isUnseen = total === 0 && own.some(({ sight }) => sight === 'unseen');
  const isSettled = ['converged', 'static'].includes(worstOf(counts));
  return (
    <span className="flex flex-col justify-center" style={{ height: REGION_HEADER }}>
      <span className="flex items-center gap-1.5">
        <KindIcon category={category} size={15} />
        <h2 className="grow truncate font-semibold capitalize group-hover:underline">
          {isWide ? CATEGORY_TITLES[category] : category}
        </h2>
        <span className="text-xs text-muted tabular-nums">{isUnseen ? 'unseen' : total.toLocaleString('en-US')}</span>
      </span>
      <span className="flex items-center gap-1.5 text-2xs text-muted">
        <span className="grow truncate">{(isSettled || isWide) && CATEGORY_GUIDES[category].tagline}</span>
        {!isSettled && <WorstState counts={counts} />}
      </span>
    </span>
  );
}
