'use client';
import { ReactFlowProvider } from '@xyflow/react';
import { Funnel } from 'lucide-react';
import dynamic from 'next/dynamic';
import { useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { ChainStrip } from '@/components/controllers/chain-of-control';
import { ExplainLink } from '@/components/explain/explain-links';
import { useViewKey } from '@/components/live/live-screen';
import { AppLink } from '@/components/navigation/app-link';
import { withKey } from '@/components/navigation/shortcuts';
import { useLocation, type Location } from '@/components/navigation/use-location';
import { useShortcut } from '@/components/navigation/use-shortcut';
import { BUTTON, IconButton } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { nameWithKind } from '@/lib/k8s/identity';
import { filterIn } from './card-links';
import { ExportMenu } from './export/export-menu';
import { FilterBar } from './filter-bar';
import { layoutEngine } from './layout-engine';
import { MapBody } from './map-body';
import { MapToolbar } from './map-toolbar';

/** Loaded on demand, because the editor imports libraries that the map does not need. */
const AddStep = dynamic(async () => (await import('@/components/draft/add-step')).AddStep, {
  ssr: false,
  loading: () => <span className="-ml-1 size-7 shrink-0" />,
});

// A namespace or focus map needs the layout worker, so start it before React has mounted.
if (typeof window !== 'undefined' && /[?&](namespace|focus)=/.test(window.location.search)) layoutEngine();

const NO_FILTER = { labels: undefined, kinds: undefined, states: undefined };

function isFiltered(location: Location): boolean {
  return Object.values(filterIn(location)).some(Boolean);
}

export function MapPage(): ReactNode {
  const location = useLocation();
  const showsObjects = (location.namespace ?? location.get('focus')) !== undefined;
  const labelsRef = useRef<HTMLInputElement>(null);
  // The bar stays while it is being edited, also when its fields are empty.
  const [isEditing, setEditing] = useState(false);
  const edit = (): void => {
    flushSync(() => setEditing(true));
    labelsRef.current?.select();
  };
  const close = (): void => {
    setEditing(false);
    if (isFiltered(location)) location.go(location.with(NO_FILTER));
  };
  useShortcut('filter', edit);
  return (
    <>
      <MapToolbar>
        <ExplainLink of="place" />
        <IconButton icon={Funnel} label={withKey('Filter the map', 'filter')} onClick={edit} className="-ml-1" />
        <AddStep />
        <ExportMenu />
      </MapToolbar>
      {(isEditing || isFiltered(location)) && (
        <FilterBar labelsRef={labelsRef} onEdit={() => setEditing(true)} onClose={close} />
      )}
      {location.get('lens') === 'ownership' && showsObjects && <ChainStrip />}
      {/* The key gives each view its own layout and viewport. */}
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
  if (isFiltered(location)) {
    return (
      <Notice
        title="Nothing passes the filter"
        action={link('Show everything', { namespace, lens, group: location.get('group') })}
      >
        No object on this map has these labels, kinds and states at once.
      </Notice>
    );
  }
  if (lens === undefined && namespace !== undefined && location.get('group') === 'node') {
    return (
      <Notice title="No pods to group by Node" action={link('Show without groups', { namespace })}>
        None runs here, or none can be seen from this source.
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
