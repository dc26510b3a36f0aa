import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import type { EdgeType } from '@/lib/k8s/edge-types';
import type { KindKey } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { EVERY_KIND } from '@/lib/k8s/source-event';
import { totalOf } from '@/lib/k8s/state-counts';
import { CATEGORIES, type Category } from '@/lib/k8s/vocabulary';
import { CODED_KINDS } from '@/lib/kinds/catalog';
import { countKind, coverageByKind, EVENT_KINDS, type KindCount } from './census';
import { CATEGORY_DIAGRAMS } from './diagrams';
import { observedLinks, type KindLink } from './observed-links';
import { POSTER } from './poster';

export type KindEntry = KindCount & {
  /** Driftmap has no definition for this kind. */
  custom?: true;
  /** The arrows of a custom kind, on the pages of categories. */
  links?: KindLink[];
};

/** One verb between a category and another, and the kinds at each end of it. */
export type CategoryLink = { other: Category; type: EdgeType; from: KindKey[]; to: KindKey[] };

export type Hierarchy = { kinds: Record<KindKey, KindEntry>; links: CategoryLink[] };

const KNOWN = new Set(CODED_KINDS.map(({ key }) => key));
const DRAWN = [POSTER, ...Object.values(CATEGORY_DIAGRAMS)].flatMap(({ cards }) => cards.map(({ kind }) => kind));
const UNCOUNTED = new Set([EVERY_KIND, ...EVENT_KINDS]);

/** Every kind that is drawn, served or present, with its counts, and the links of one category to the others. */
export function hierarchy(db: ClusterView, namespace: string | undefined, category?: Category): Hierarchy {
  const keys = unique([...DRAWN, ...db.totals.byKind.keys(), ...coverageByKind(db).keys()]);
  const kinds = Object.fromEntries(
    keys
      .filter((kind) => !UNCOUNTED.has(kind))
      .sort()
      .map((kind): [KindKey, KindEntry] => {
        const count = countKind(db, kind, namespace);
        if (KNOWN.has(kind)) return [kind, count];
        const hasLinks = category !== undefined && totalOf(count.counts) > 0;
        return [kind, { ...count, custom: true, ...(hasLinks && { links: observedLinks(db, kind, namespace) }) }];
      }),
  );
  return { kinds, links: category === undefined ? [] : linksOf(category, kinds) };
}

/**
 * Links between categories: the defined relationships of the kinds in this cluster, and the observed ones of custom
 * kinds.
 */
function linksOf(category: Category, kinds: Hierarchy['kinds']): CategoryLink[] {
  const categoryInUse = (kind: KindKey): Category | undefined => {
    const entry = kinds[kind];
    return entry && totalOf(entry.counts) > 0 ? entry.category : undefined;
  };
  const custom = Object.entries(kinds).flatMap(([key, { links }]) => (links ? [{ key, relationships: links }] : []));
  const links = [...CODED_KINDS, ...custom].flatMap(({ key: from, relationships = [] }) => {
    const start = categoryInUse(from);
    const ends = relationships.flatMap(({ type, to: targets }) =>
      targets.flatMap((to) => {
        const end = categoryInUse(to);
        if (!start || !end || (start === category) === (end === category)) return [];
        return [{ other: start === category ? end : start, type, to }];
      }),
    );
    return [...groupBy(ends, ({ other, type }) => `${other} ${type}`).values()].map((group) => ({
      ...group[0],
      from,
      to: unique(group.map(({ to }) => to)),
    }));
  });
  // Kinds share a line only if they have the same targets, so that every pair on it is true.
  return [...groupBy(links, ({ other, type, to }) => [other, type, to].join()).values()]
    .map((group) => ({
      ...group[0],
      from: group.map(({ from }) => from).sort((a, b) => Number(b === POD) - Number(a === POD)),
    }))
    .sort((a, b) => CATEGORIES.indexOf(a.other) - CATEGORIES.indexOf(b.other));
}
