'use client';
import { useLocation } from '@/components/navigation/use-location';
import type { KindKey } from '@/lib/k8s/identity';
import type { Category } from '@/lib/k8s/vocabulary';
import { ALL_KINDS } from '@/lib/views/hierarchy/query';

type Links = {
  diagram: (category?: Category) => string;
  table: (category?: Category, kind?: KindKey) => string;
  map: (category?: Category) => string;
};

/** Links to the other pages of the hierarchy, keeping the chosen namespace. */
export function useHierarchyLinks(): Links {
  const location = useLocation();
  const { namespace } = location;
  return {
    diagram: (category) => location.to('/hierarchy', { namespace, category }),
    table: (category, kind = ALL_KINDS) => location.to('/hierarchy', { namespace, category, kind }),
    map: (lens) => location.to('/map', { namespace, lens }),
  };
}
