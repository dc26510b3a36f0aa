'use client';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { counted } from '@/lib/k8s/text';
import { MOST_CARDS } from '@/lib/views/map/map-view';
import { GroupMenu } from './group-menu';

/** The bar below the map, which says how much is folded. Its corner is left free for the map/list switch. */
export function MapFooter({ legend, children }: { legend: ReactNode; children?: ReactNode }): ReactNode {
  const location = useLocation();
  const folded = useScreen(({ map }) => map?.folded) ?? 0;
  // A walkthrough step has a fixed card limit, so "Show more" there links to the map page.
  const place = useScreen(({ playing }) => playing?.place);
  const limit = place ? place.limit : Number(location.get('limit'));
  const { release, ...onMap } = place ?? {};
  const more = place
    ? location.to('/map', { focus: release, ...onMap, limit: MOST_CARDS })
    : location.with({ limit: MOST_CARDS });
  return (
    <footer className="flex min-h-9 shrink-0 items-end gap-4 border-t bg-surface pr-20 pl-4 text-2xs whitespace-nowrap text-muted">
      <div className="min-w-0 grow self-center">{legend}</div>
      <div className="flex h-9 items-center gap-3">
        {folded > 0 && <span>{counted(folded, 'card')} folded</span>}
        {folded > 0 && limit !== MOST_CARDS && (
          <AppLink href={more} className="font-medium text-accent hover:underline">
            Show more
          </AppLink>
        )}
        <GroupMenu />
        {children}
      </div>
    </footer>
  );
}
