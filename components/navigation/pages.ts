import {
  Cog,
  Diff,
  GraduationCap,
  History,
  LayoutDashboard,
  Network,
  Package,
  Waypoints,
  type LucideIcon,
} from 'lucide-react';
import type { ScreenQuery } from '@/lib/views/screen-query';

type Page = {
  path: string;
  title: string;
  icon: LucideIcon;
  view: ScreenQuery['view'];
  /** The URL parameters, besides the namespace, that the server needs to compute the page. */
  params: readonly (keyof ScreenQuery)[];
};

export const PAGES: readonly Page[] = [
  { path: '/', title: 'Overview', icon: LayoutDashboard, view: 'overview', params: [] },
  {
    path: '/map',
    title: 'Map',
    icon: Waypoints,
    view: 'map',
    params: ['focus', 'lens', 'limit', 'group', 'labels', 'kinds', 'states'],
  },
  {
    path: '/hierarchy',
    title: 'Hierarchy',
    icon: Network,
    view: 'hierarchy',
    params: ['category', 'kind', 'q', 'sort', 'order', 'row'],
  },
  { path: '/releases', title: 'Releases', icon: Package, view: 'releases', params: ['release', 'q', 'limit'] },
  { path: '/drift', title: 'Drift', icon: Diff, view: 'drift', params: ['show', 'first', 'baseline', 'q', 'limit'] },
  { path: '/timeline', title: 'Timeline', icon: History, view: 'timeline', params: [] },
  {
    path: '/controllers',
    title: 'Controllers',
    icon: Cog,
    view: 'controllers',
    params: ['section', 'controller', 'q'],
  },
  { path: '/learn', title: 'Learn', icon: GraduationCap, view: 'learn', params: ['tour', 'step'] },
];

/** The fleet page is reached from the cluster picker. It shows all clusters, and only the present. */
export const FLEET_PATH = '/fleet';

/** The pages that share Drift's entry in the navigation. */
export const DRIFT_PAGES: readonly Pick<Page, 'path' | 'title'>[] = [
  { path: '/drift', title: 'Drift' },
  { path: '/preview', title: 'Preview' },
  { path: '/compare', title: 'Compare' },
];

/** Undefined for a path that is no page. */
export function titleOf(pathname: string): string | undefined {
  return pathname === FLEET_PATH ? 'Fleet' : [...PAGES, ...DRIFT_PAGES].find(({ path }) => path === pathname)?.title;
}

/** The path of the navigation entry that a page belongs under. */
export function entryOf(pathname: string): string {
  return DRIFT_PAGES.some(({ path }) => path === pathname) ? '/drift' : pathname;
}
