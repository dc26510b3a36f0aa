'use client';
import dynamic from 'next/dynamic';
import type { ComponentType, ReactNode } from 'react';
import { useLocation } from '@/components/navigation/use-location';
import { Notice } from '@/components/ui/notice';

/** Each page's code is loaded when it is first opened. */
const COMPONENTS: Partial<Record<string, ComponentType>> = {
  '/': dynamic(() => import('@/components/overview/overview-page').then((page) => page.OverviewPage)),
  '/map': dynamic(() => import('@/components/map/map-page').then((page) => page.MapPage)),
  '/hierarchy': dynamic(() => import('@/components/hierarchy/hierarchy-page').then((page) => page.HierarchyPage)),
  '/releases': dynamic(() => import('@/components/releases/releases-page').then((page) => page.ReleasesPage)),
  '/drift': dynamic(() => import('@/components/drift/drift-page').then((page) => page.DriftPage)),
  '/preview': dynamic(() => import('@/components/preview/preview-page').then((page) => page.PreviewPage)),
  '/compare': dynamic(() => import('@/components/compare/compare-page').then((page) => page.ComparePage)),
  '/timeline': dynamic(() => import('@/components/timeline/timeline-page').then((page) => page.TimelinePage)),
  '/controllers': dynamic(() =>
    import('@/components/controllers/controllers-page').then((page) => page.ControllersPage),
  ),
  '/learn': dynamic(() => import('@/components/learn/learn-page').then((page) => page.LearnPage)),
  '/fleet': dynamic(() => import('@/components/fleet/fleet-page').then((page) => page.FleetPage)),
};

export function CurrentPage(): ReactNode {
  const Page = COMPONENTS[useLocation().pathname];
  if (Page) return <Page />;
  return (
    <Notice title="There is no such page">Pick one from the navigation, or press / to search for an object.</Notice>
  );
}
