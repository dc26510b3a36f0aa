'use client';
import { ReactFlowProvider } from '@xyflow/react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { ChainStrip } from '@/components/controllers/chain-of-control';
import { ExplainLink } from '@/components/learn/explain-links';
import { useViewKey } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { nameWithKind } from '@/lib/k8s/identity';
import { ExportMenu } from './export/export-menu';
import { layoutEngine } from './layout-engine';
import { MapBody } from './map-body';
import { MapToolbar } from './map-toolbar';

/** The editor brings libraries that the map does not need. */
const AddStep = dynamic(async () => (await import('@/components/learn/draft/add-step')).AddStep, {
  ssr: false,
  loading: () => <span className="-ml-1 size-7 shrink-0" />,
});

// A page that opens on a map of objects cannot draw without the worker, so it does not wait for React to start it.
if (typeof window !== 'undefined' && /[?&](namespace|focus)=/.test(window.location.search)) layoutEngine();

export function MapPage(): ReactNode {
  const location = useLocation();
  const showsObjects = (location.namespace ?? location.get('focus')) !== undefined;
  return (
    <>
      <MapToolbar>
        <ExplainLink of="place" />
        <AddStep />
        <ExportMenu />
      </MapToolbar>
      {location.get('lens') === 'ownership' && showsObjects && <ChainStrip />}
      {/* Another view is another map, with a layout and a viewport of its own. */}
      <ReactFlowProvider key={useViewKey()}>
        <MapBody empty={<EmptyMap />} />
      </ReactFlowProvider>
    </>
  );
}

function EmptyMap(): ReactNode {
  const location = useLocation();
  const [focus, lens] = [location.get('focus'), location.get('lens')];
  const { namespace } = location;
  const link = (label: string, params: Record<string, string | undefined>): ReactNode => (
    <AppLink href={location.to('/map', params)} className={BUTTON}>
      {label}
    </AppLink>
  );
  if (focus !== undefined) {
    return (
      <Notice
        title={`${nameWithKind(focus)} is not here`}
        action={link(`Open ${namespace ?? 'the cluster'}`, { namespace })}
      >
        It was deleted, never existed, or cannot be seen from this source. If it appears, it shows here.
      </Notice>
    );
  }
  if (lens !== undefined) {
    return (
      <Notice title={`Nothing in the ${lens} lens`} action={link('Show relationships', { namespace })}>
        No object that can be seen here belongs in it.
      </Notice>
    );
  }
  return (
    <Notice title={`Nothing in ${namespace ?? 'this source'}`} action={namespace && link('Open the cluster', {})}>
      It is empty, does not exist, or cannot be listed. The connection light says which kinds are unseen.
    </Notice>
  );
}
