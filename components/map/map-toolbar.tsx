'use client';
import clsx from 'clsx';
import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { Breadcrumbs, type Crumb } from '@/components/ui/breadcrumbs';
import { KindIcon } from '@/components/ui/kind-icon';
import { Picker } from '@/components/ui/picker';
import { Segments } from '@/components/ui/segments';
import { Toolbar } from '@/components/ui/toolbar';
import { CLUSTER_SCOPE, parseId } from '@/lib/k8s/identity';
import { CATEGORY_TITLES } from '@/lib/k8s/vocabulary';
import { categoryOf } from '@/lib/views/map/lens';
import { LENSES } from '@/lib/views/map/map-view';
import { filterIn } from './card-links';

export function MapToolbar({ children }: { children?: ReactNode }): ReactNode {
  return (
    <Toolbar>
      <Levels />
      <Lenses />
      {children}
    </Toolbar>
  );
}

function Levels(): ReactNode {
  const location = useLocation();
  const [focus, lens] = [location.get('focus'), location.get('lens')];
  const namespace = location.namespace ?? (focus && CLUSTER_SCOPE);
  const filter = filterIn(location);
  const crumbs: Crumb[] = [{ title: 'Cluster', href: location.to('/map', { lens, ...filter }) }];
  if (namespace !== undefined) {
    const title = namespace === CLUSTER_SCOPE ? 'Cluster-scoped' : namespace;
    crumbs.push({ title, href: location.to('/map', { namespace, lens, ...filter }) });
  }
  if (focus !== undefined) crumbs.push({ title: parseId(focus).name, href: location.to('/map', { focus, lens }) });
  const current = crumbs.pop();
  return (
    <Breadcrumbs label="Levels of the map" above={crumbs} title={current?.title ?? ''} className="max-sm:basis-full" />
  );
}

/** A phone has no room for the row, and no pointer to ask what an icon means, so it gets a list of words. */
function Lenses(): ReactNode {
  const location = useLocation();
  const current = location.get('lens') ?? 'relationships';
  const hrefOf = (lens: string): string =>
    location.with({ lens: lens === 'relationships' ? undefined : lens, limit: undefined });
  const segments = LENSES.map((lens) => {
    const category = categoryOf(lens);
    return {
      key: lens,
      href: hrefOf(lens),
      title: category && CATEGORY_TITLES[category],
      content: (
        <>
          {category && <KindIcon category={category} />}
          <span className={clsx('capitalize', category && lens !== current && 'sr-only @[84rem]:not-sr-only')}>
            {lens}
          </span>
        </>
      ),
    };
  });
  return (
    <>
      <div className="contents max-sm:hidden">
        <Segments label="Lenses" current={current} segments={segments} />
      </div>
      <div className="-ml-1.5 grow sm:hidden">
        <Picker
          label="Lens"
          icon={Layers}
          current={optionOf(current)}
          options={LENSES.map(optionOf)}
          onPick={(lens) => location.go(hrefOf(lens))}
        />
      </div>
    </>
  );
}

function optionOf(lens: string): { value: string; label: string } {
  return { value: lens, label: lens.replace(/^./, (first) => first.toUpperCase()) };
}
