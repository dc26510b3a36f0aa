'use client';
import { keepPreviousData, skipToken, useQuery, type QueryClient } from '@tanstack/react-query';
import { useScreen } from '@/components/live/live-screen';
import type { Screen } from '@/lib/api/screen';
import { layOut, type Layout } from '@/lib/layout/layout';
import { structureOf, type Structure } from '@/lib/layout/structure';
import type { Size } from '@/lib/views/geometry';
import type { MapView } from '@/lib/views/map/map-view';
import { layoutEngine } from './layout-engine';

export type LaidOut = { structure: Structure; layout: Layout };

function selectStructure({ map }: Screen): Structure | undefined {
  return map && structureOf(map);
}

/** The layout of the map on screen. The previous layout stays while a new one is computed. */
export function useLayout(room: Size | undefined): { laidOut?: LaidOut; error: Error | null } {
  const structure = useScreen(selectStructure);
  const { data, error } = useQuery({
    queryKey: ['layout', structure, room],
    queryFn:
      structure && room
        ? async () => ({ structure, layout: await layOut(layoutEngine(), structure, room) })
        : skipToken,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    structuralSharing: false,
  });
  return { laidOut: data, error };
}

/** The layout in which this map is on screen, if it is. */
export function shownLayout(client: QueryClient, map: MapView): Layout | undefined {
  return client.getQueriesData<LaidOut>({ queryKey: ['layout', structureOf(map)], type: 'active' })[0]?.[1]?.layout;
}
