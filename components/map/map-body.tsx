'use client';
import { List, Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { useScreen } from '@/components/live/live-screen';
import { Waiting } from '@/components/live/waiting';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { Size } from '@/lib/views/geometry';
import { MapCanvas } from './map-canvas';
import { MapList } from './map-list';
import { useLayout } from './use-layout';
import { useMapRoom } from './use-map-room';

type Props = { /** Shows when there is no card. */ empty: ReactNode };

export function MapBody({ empty }: Props): ReactNode {
  const location = useLocation();
  const hasCards = useScreen(({ map }) => Object.keys(map?.cards ?? {}).length > 0);
  const isList = location.get('as') === 'list';
  const toggle = (): void => location.go(location.with({ as: isList ? undefined : 'list' }));
  useShortcut('list', toggle);
  const [measure, room] = useMapRoom();
  const [Icon, other] = isList ? [Waypoints, 'map'] : [List, 'list'];
  return (
    <div ref={measure} className="relative flex min-h-0 min-w-0 grow flex-col">
      {/* The switch appears in the footer's corner, but precedes the cards for keyboards and screen readers. */}
      {hasCards && (
        <Button
          aria-label={`View as a ${other}`}
          title={withKey(`View as a ${other}`, 'list')}
          onClick={toggle}
          className="absolute right-2 bottom-1 z-[1] w-16 text-ink capitalize"
        >
          <Icon size={13} aria-hidden className="shrink-0" />
          {other}
        </Button>
      )}
      {isList ? <MapList empty={empty} /> : <DrawnMap empty={empty} room={room} />}
    </div>
  );
}

function DrawnMap({ empty, room }: Props & { room?: Size }): ReactNode {
  const { laidOut, error } = useLayout(room);
  if (error)
    return <Notice title="This map could not be laid out">{error.message} Reload the page to try again.</Notice>;
  if (laidOut === undefined) return <Waiting />;
  if (laidOut.structure.blocks.length > 0) return <MapCanvas {...laidOut} />;
  return <Waiting>{empty}</Waiting>;
}
