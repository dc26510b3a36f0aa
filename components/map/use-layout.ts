'use client';
import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { useScreen } from '@/components/live/live-screen';
import type { Screen } from '@/lib/api/screen';
import { layOut, type Layout } from '@/lib/layout/layout';
import { structureOf, type Structure } from '@/lib/layout/structure';
import { layoutEngine } from './layout-engine';

export type LaidOut = { structure: Structure; layout: Layout };

function selectStructure({ map }: Screen): Structure | undefined {
  return map && structureOf(map);
}

/** The layout of the map on screen. While a new one is worked out, the last stays. */
export function useLayout(): { laidOut?: LaidOut; error: Error | null } {
  const structure = useScreen(selectStructure);
  const { data, error } = useQuery({
    queryKey: ['layout', structure],
    queryFn: structure ? async () => ({ structure, layout: await layOut(layoutEngine(), structure) }) : skipToken,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    structuralSharing: false,
  });
  return { laidOut: data, error };
}
