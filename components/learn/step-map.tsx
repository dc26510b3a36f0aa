'use client';
import { ReactFlowProvider } from '@xyflow/react';
import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import { MapBody } from '@/components/map/map-body';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { CLUSTER_SCOPE, nameWithKind } from '@/lib/k8s/identity';
import type { StepPlace } from '@/lib/learn/model';

export function StepMap({ place }: { place: StepPlace }): ReactNode {
  const { namespace, focus, release, lens = 'relationships', limit } = place;
  const location = useLocation();
  const href =
    release === undefined
      ? location.to('/map', { namespace, focus, lens: place.lens, limit })
      : location.to('/releases', { release });
  return (
    <section aria-label="Map" className="flex min-h-0 min-w-0 grow basis-0 flex-col">
      <div className="flex h-10 shrink-0 items-center gap-3 border-b bg-surface pr-2 pl-5">
        <p className="min-w-0 grow truncate text-muted">
          <span className="font-medium text-ink">{titleOf(place)}</span>
          {release === undefined && ` · ${lens} lens`}
        </p>
        <AppLink href={href} className={BUTTON}>
          <Waypoints size={13} aria-hidden />
          Open on the map
        </AppLink>
      </div>
      {/* Steps with the same map share one provider, so that the viewport animates from one step to the next. */}
      <ReactFlowProvider key={JSON.stringify([namespace, focus, release, lens])}>
        <MapBody
          empty={<Notice title="Nothing to draw for this step">If its objects appear, they show here.</Notice>}
        />
      </ReactFlowProvider>
    </section>
  );
}

function titleOf({ namespace, focus, release }: StepPlace): string {
  if (release !== undefined) return `The members of ${nameWithKind(release)}`;
  if (focus !== undefined) return `Around ${nameWithKind(focus)}`;
  if (namespace === undefined) return 'The whole cluster';
  return namespace === CLUSTER_SCOPE ? 'Cluster-scoped objects' : `Namespace ${namespace}`;
}
