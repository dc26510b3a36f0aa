import { chainOfControl, type ChainOfControl } from '@/lib/analysis/controllers/chain';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { explainable, type Explainable } from '@/lib/learn/explainable';
import { learnScreen, type LearnScreen, type LearnSetting } from '@/lib/learn/learn-view';
import { NO_TEAM_WALKTHROUGHS } from '@/lib/learn/registry';
import { controllersView, type ControllersView } from '@/lib/views/controllers';
import { driftView, type DriftView } from '@/lib/views/drift/drift-view';
import { hierarchy, type Hierarchy } from '@/lib/views/hierarchy/hierarchy';
import { table, type Table } from '@/lib/views/hierarchy/table';
import { incidentsIn } from '@/lib/views/incident-entry';
import { mapView } from '@/lib/views/map/map';
import type { MapView } from '@/lib/views/map/map-view';
import { objectDetail, type ObjectDetail } from '@/lib/views/object-detail';
import { overview, type Overview } from '@/lib/views/overview';
import { release, type Release } from '@/lib/views/releases/releases';
import { releasesView, type ReleasesView } from '@/lib/views/releases/releases-view';
import type { ScreenQuery } from '@/lib/views/screen-query';

/** Everything that one browser tab shows, which is what one stream carries. */
export type Screen = LearnScreen & {
  /** The number of incidents in the chosen namespace. */
  attention: number;
  overview?: Overview;
  map?: MapView;
  hierarchy?: Hierarchy;
  table?: Table;
  releases?: ReleasesView;
  /** The release whose page is open, with its members as `map`. Null when it is gone. */
  release?: Release | null;
  drift?: DriftView;
  controllers?: ControllersView;
  /** The chain of control of the focused object. Set only in the ownership lens. */
  chain?: ChainOfControl;
  explainable: Explainable;
  /** Null when the selected object is gone. */
  inspector?: ObjectDetail | null;
};

export function screen(
  db: ClusterView,
  query: ScreenQuery,
  setting: LearnSetting = { stage: 'other', team: NO_TEAM_WALKTHROUGHS },
): Screen {
  const open = query.view === 'releases' ? query.release : undefined;
  return {
    attention: incidentsIn(db, query.namespace).length,
    overview: query.view === 'overview' ? overview(db, query.namespace) : undefined,
    map: query.view === 'map' || open !== undefined ? mapView(db, { ...query, release: open }) : undefined,
    releases: query.view === 'releases' && open === undefined ? releasesView(db, query) : undefined,
    release: open === undefined ? undefined : (release(db, open) ?? null),
    hierarchy: query.view === 'hierarchy' && !query.kind ? hierarchy(db, query.namespace, query.category) : undefined,
    table: query.view === 'hierarchy' && query.kind ? table(db, query) : undefined,
    drift: query.view === 'drift' ? driftView(db, query) : undefined,
    controllers:
      query.view === 'controllers' && query.section === 'controllers' ? controllersView(db, query) : undefined,
    chain: query.lens === 'ownership' && query.focus !== undefined ? chainOfControl(db, query.focus) : undefined,
    ...(query.view === 'learn' && learnScreen(db, query, setting)),
    explainable: explainable(db, query),
    inspector: query.selected === undefined ? undefined : (objectDetail(db, query.selected) ?? null),
  };
}
