'use client';
import type { ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { KindIcon } from '@/components/ui/kind-icon';
import { Panel } from '@/components/ui/panel';
import { StateBar, WorstState } from '@/components/ui/state-bar';
import { counted } from '@/lib/k8s/text';
import type { Overview } from '@/lib/views/overview';

export function Namespaces({ overview: { namespaces, namespaceTotal } }: { overview: Overview }): ReactNode {
  const location = useLocation();
  const all = (
    <AppLink href={location.to('/map')} className="text-accent hover:underline">
      {namespaceTotal > namespaces.length ? `All ${namespaceTotal.toLocaleString('en-US')} on the map` : 'Open the map'}
    </AppLink>
  );
  return (
    <Panel title="Namespaces" aside={all}>
      {namespaces.length === 0 && <p className="p-4 text-muted">None is known yet.</p>}
      <ul className="divide-y">
        {namespaces.map(({ name, counts, pods }) => (
          <li key={name}>
            <AppLink
              href={location.to('/map', { namespace: name })}
              className="flex h-9 items-center gap-3 px-4 hover:bg-canvas"
            >
              <KindIcon kind="Namespace" category="infrastructure" />
              <span title={name} className="-ml-1 min-w-0 flex-1 truncate font-medium">
                {name}
              </span>
              <span className="text-xs whitespace-nowrap text-muted tabular-nums">{counted(pods, 'pod')}</span>
              <StateBar counts={counts} className="w-1/5 max-sm:hidden" />
              <span className="flex w-26 text-xs">
                <WorstState counts={counts} />
              </span>
            </AppLink>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
