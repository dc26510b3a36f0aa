'use client';
import { useQuery } from '@tanstack/react-query';
import { Boxes, Folder, Hexagon } from 'lucide-react';
import type { ReactNode } from 'react';
import { getJson } from '@/components/live/api';
import { useLink, useSourceStatus } from '@/components/live/live-screen';
import { useClusters } from '@/components/live/use-clusters';
import { FLEET_PATH } from '@/components/navigation/pages';
import { hrefOf, useLocation } from '@/components/navigation/use-location';
import { Picker } from '@/components/ui/picker';
import { CLUSTER_SCOPE } from '@/lib/k8s/identity';
import { compareNames } from '@/lib/k8s/text';

const ALL = { value: '', label: 'All namespaces' };
const CLUSTER_SCOPED = { value: CLUSTER_SCOPE, label: 'Cluster-scoped' };

function optionOf(name: string): { value: string; label: string } {
  return name === CLUSTER_SCOPE ? CLUSTER_SCOPED : { value: name, label: name };
}

export function ClusterPicker(): ReactNode {
  const location = useLocation();
  const told = useSourceStatus()?.source.name ?? location.get('cluster');
  const isRefused = useLink()?.status === 'refused';
  // A refused stream does not name its cluster, so the name comes from the list of clusters.
  const { data, refetch } = useClusters(told === undefined && isRefused);
  const isFleet = location.pathname === FLEET_PATH;
  const toFleet = (): void =>
    location.go(hrefOf(FLEET_PATH, { cluster: location.get('home') ?? location.get('cluster') }));
  return (
    <Picker
      label="Cluster"
      icon={Hexagon}
      current={isFleet ? { value: '', label: 'Fleet' } : optionOf(told ?? data?.default ?? '…')}
      footer={{ label: 'Fleet', detail: 'All clusters on one page', icon: Boxes, onPick: toFleet }}
      options={data?.clusters.map(optionOf)}
      onOpen={() => void refetch()}
      onPick={(cluster) => location.go(hrefOf(isFleet ? '/' : location.pathname, { cluster }))}
    />
  );
}

export function NamespacePicker(): ReactNode {
  const location = useLocation();
  const url = location.to('/api/v1/namespaces');
  // The options are fetched each time the picker opens.
  const { data, isError, refetch } = useQuery({
    queryKey: [url],
    queryFn: ({ signal }) => getJson<{ namespaces: string[] }>(url, signal),
    enabled: false,
  });
  const list = isError ? [] : data?.namespaces.toSorted(compareNames);
  return (
    <Picker
      label="Namespace"
      icon={Folder}
      current={location.namespace === undefined ? ALL : optionOf(location.namespace)}
      options={list && [ALL, ...list.map(optionOf), CLUSTER_SCOPED]}
      onOpen={() => void refetch()}
      onPick={(namespace) =>
        location.go(
          location.with({
            namespace: namespace || undefined,
            focus: undefined,
            object: undefined,
            selected: undefined,
          }),
        )
      }
    />
  );
}
