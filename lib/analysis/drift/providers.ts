// A source of desired state is a DesiredStateProvider that an analysis lists in `desiredState`.
import type { Analysis } from '@/lib/analysis/health/cluster-view';
import type { Lines, Origin } from '@/lib/k8s/declaration';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { Graph } from '@/lib/store/graph';
import type { Topology } from '@/lib/store/topology';
import type { DeclarationSource } from './types';

export type Declaration = {
  source: Exclude<DeclarationSource, { type: 'baseline' | 'none' }>;
  object: JsonObject;
  lines?: Lines;
  origins?: Origin[];
  usesLookup?: true;
  /** The release whose live settings were used for the render. */
  renderedAs?: ObjectId;
  substituted?: string[][];
  /** When the watch delivered the Helm record. The release's objects may arrive a moment later. */
  watchedAt?: number;
  /**
   * Set after a failed upgrade, which may not have reached the object. `deployed` is its last deployed manifest, if
   * any.
   */
  afterFailure?: { deployed?: JsonObject };
};

export type DesiredStateProvider = {
  /** This provider's declarations are a record of what the applier actually sent. */
  isRecord?: true;
  /** The objects that this provider may declare, regardless of the viewer. */
  ids(graph: Graph): Iterable<ObjectId>;
  has(graph: Graph, id: ObjectId): boolean;
  /** The type of its declaration, if it already knows that the object matches it. The comparison is then skipped. */
  matchedSource?(graph: Graph, id: ObjectId): DeclarationSource['type'] | undefined;
  /**
   * Undefined passes the object to the next provider. Null claims the object, but means that it cannot be compared now.
   */
  declarationOf(topology: Topology, id: ObjectId, live: KubeObject | undefined): Declaration | null | undefined;
};

/** Providers are asked in the order of the analyses, so list the one with the highest precedence first. */
export type DriftAnalysis = Analysis & { desiredState?: readonly DesiredStateProvider[] };

function providersOf({ plugins }: { plugins: readonly DriftAnalysis[] }): DesiredStateProvider[] {
  return plugins.flatMap(({ desiredState = [] }) => desiredState);
}

/** Whether there is anything to compare the object with. Most pods have nothing, and are never parsed for drift. */
export function isDeclared(graph: Graph, id: ObjectId): boolean {
  const analyses: readonly DriftAnalysis[] = graph.plugins;
  return analyses.some(({ desiredState }) => desiredState?.some((provider) => provider.has(graph, id)));
}

/** The type of the object's strongest declaration, if the two are known to match. */
export function matchedSource(graph: Graph, id: ObjectId): DeclarationSource['type'] | undefined {
  const analyses: readonly DriftAnalysis[] = graph.plugins;
  for (const { desiredState } of analyses) {
    const provider = desiredState?.find((each) => each.has(graph, id));
    if (provider) return provider.matchedSource?.(graph, id);
  }
  return undefined;
}

export function declaredIds(graph: Graph): ObjectId[] {
  return providersOf(graph).flatMap((provider) => [...provider.ids(graph)]);
}

/** The highest-precedence declaration of the object that the viewer may see. */
export function declarationOf(
  topology: Topology,
  id: ObjectId,
  live: KubeObject | undefined,
  { recordsOnly = false } = {},
): Declaration | undefined {
  for (const provider of providersOf(topology.graph)) {
    const declaration = recordsOnly && !provider.isRecord ? undefined : provider.declarationOf(topology, id, live);
    if (declaration !== undefined) return declaration ?? undefined;
  }
  return undefined;
}
