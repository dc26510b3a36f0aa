import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createElement, type ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, it } from 'vitest';
import { KEYS } from '@/components/live/follow-screen';
import { locationAt, LocationContext } from '@/components/navigation/use-location';
import type { MapPlace } from '@/lib/views/map/map-view';
import { MapFooter } from './map-footer';

function showMoreOn(url: string, place?: MapPlace): string | undefined {
  const [pathname = '', query] = url.split('?');
  const client = new QueryClient();
  client.setQueryData(KEYS.screen(''), { map: { folded: 5 }, playing: place && { place } });
  let page: ReactNode = createElement(MapFooter, { legend: null });
  page = createElement(QueryClientProvider, { client }, page);
  page = createElement(LocationContext, { value: locationAt(pathname, new URLSearchParams(query)) }, page);
  return /href="([^"]*)"/.exec(renderToStaticMarkup(page))?.[1]?.replaceAll('&amp;', '&');
}

it.each([
  ['/map?namespace=shop', undefined, '/map?namespace=shop&limit=300'],
  ['/map?namespace=shop&limit=300', undefined, undefined],
  ['/learn?cluster=lab&tour=workloads', { namespace: 'shop' }, '/map?cluster=lab&namespace=shop&limit=300'],
  ['/learn?tour=workloads', { namespace: 'shop', limit: 300 }, undefined],
])('"Show more" on %s (step at %j) leads to %s', (url, place, href) => {
  expect(showMoreOn(url, place)).toBe(href);
});
