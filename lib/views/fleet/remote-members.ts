// Joins an Argo CD Application in one cluster to its members in another.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { HOOK, inventoryOf } from '@/lib/analysis/releases/inventory';
import { instanceNames, marksOf } from '@/lib/analysis/releases/marks';
import { remoteClusterOf } from '@/lib/analysis/releases/membership';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { ARGO_APPLICATION } from '@/lib/k8s/kind-keys';
import { compareStates } from '@/lib/k8s/state-counts';
import { compareNames } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';

/** `destination` is Argo CD's name for the cluster, or its server. */
export type Destination = { destination?: string; members: ObjectId[] };

/** `isMarked` means that one of the members has the Application's tracking id. */
export type FoundMembers = { nodes: Node[]; isMarked: boolean };

/** Runs in the cluster that holds the Application. */
export function destinationOf({ topology }: ClusterView, id: ObjectId): Destination {
  const body = isOfKind(id, ARGO_APPLICATION) ? topology.body(id) : undefined;
  const destination = body && remoteClusterOf(topology, id);
  if (body === undefined || destination === undefined) return { members: [] };
  const listed = [...inventoryOf(id, body, topology.graph.catalog)];
  return { destination, members: listed.flatMap(([member, status]) => (status === HOOK ? [] : member)) };
}

/** Runs in the cluster that the Application deploys to. Returns the worst members first. */
export function findMembers(db: ClusterView, application: ObjectId, members: readonly ObjectId[]): FoundMembers {
  const names: unknown[] = instanceNames(application);
  const isMarked = members.some((id) => {
    const body = db.topology.body(id);
    return body !== undefined && names.includes(marksOf(id, body)?.application);
  });
  const isMissing = ({ presence }: Node): number => Number(presence === 'missing');
  const nodes = members
    .map((id) => db.node(id))
    .sort((a, b) => isMissing(b) - isMissing(a) || compareStates(a.state, b.state) || compareNames(a.id, b.id));
  return { nodes, isMarked };
}

/** A kubeconfig context, with its cluster's name and server. */
export type ContextAddress = { context: string; cluster?: string; server?: string };

/** The contexts that a destination names: by server, else by the context's name, else by its cluster's. */
export function contextsAt(destination: string, contexts: readonly ContextAddress[]): string[] {
  const normal = (text: string): string => (URL.canParse(text) ? new URL(text).href.replace(/\/+$/, '') : text);
  const named = (key: keyof ContextAddress): string[] =>
    contexts.flatMap((each) => (each[key] && normal(each[key]) === normal(destination) ? each.context : []));
  return [named('server'), named('context'), named('cluster')].find(({ length }) => length > 0) ?? [];
}
