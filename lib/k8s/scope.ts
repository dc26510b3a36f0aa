import type { KindKey, KubeObject } from './identity';

/** One life of a namespace's name. `createdAt` is by the API server's clock, and may be an estimate that errs late. */
export type Incarnation = { uid?: string; createdAt: number };

/** The kinds and namespaces that a viewer may see. Viewers with the same key share their computed views. */
export type Scope = {
  key: string;
  /** A null namespace asks about cluster-scoped objects, or about a namespaced kind everywhere. */
  allows(kind: KindKey, namespace: string | null): boolean;
  /** The namespaces in which it allows more than it does everywhere. */
  namespaces?: readonly string[];
  /** What each of those is now. A right in a namespace does not reach back to an earlier one of the same name. */
  incarnations?: ReadonlyMap<string, Incarnation>;
  /** Set for reading a range of history: whether a stored object is from such an earlier namespace. */
  isFormer?(object: KubeObject): boolean;
};

/** The namespace to which the viewer's past of a kind is limited. Undefined where their right is cluster-wide. */
export function incarnationFor(scope: Scope, kind: KindKey, namespace: string | null): Incarnation | undefined {
  const incarnation = namespace === null ? undefined : scope.incarnations?.get(namespace);
  return incarnation && !scope.allows(kind, null) ? incarnation : undefined;
}

// A scope is asked about these as well as about kinds. The right to see a pod is not the right to read its log.
export const POD_LOG = 'core/Pod/log';
export const POD_METRICS = 'metrics.k8s.io/PodMetrics';
export const NODE_METRICS = 'metrics.k8s.io/NodeMetrics';

export const EVERYTHING: Scope = { key: 'everything', allows: () => true };
