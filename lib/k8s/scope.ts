import type { KindKey, KubeObject } from './identity';

/**
 * One instance of a namespace, which may be deleted and recreated under the same name. `createdAt` is by the API
 * server's clock. If it is an estimate, it is never too early.
 */
export type Incarnation = { uid?: string; createdAt: number };

/** The kinds and namespaces that a viewer may see. Viewers with the same key share their computed views. */
export type Scope = {
  key: string;
  /** A null namespace asks about cluster-scoped objects, or about a namespaced kind everywhere. */
  allows(kind: KindKey, namespace: string | null): boolean;
  /** The namespaces in which the viewer has more than their cluster-wide permissions. */
  namespaces?: readonly string[];
  /**
   * The current instance of each of `namespaces`. Permissions do not extend to a deleted namespace of the same name.
   */
  incarnations?: ReadonlyMap<string, Incarnation>;
  /** Set when reading a range of history: whether a stored object belongs to such a deleted namespace. */
  isFormer?(object: KubeObject): boolean;
};

/** The namespace instance that limits the viewer's history of a kind. Undefined if their permission is cluster-wide. */
export function incarnationFor(scope: Scope, kind: KindKey, namespace: string | null): Incarnation | undefined {
  const incarnation = namespace === null ? undefined : scope.incarnations?.get(namespace);
  return incarnation && !scope.allows(kind, null) ? incarnation : undefined;
}

// A scope is checked for these as if they were kinds: permission to list pods does not cover logs or metrics.
export const POD_LOG = 'core/Pod/log';
export const POD_METRICS = 'metrics.k8s.io/PodMetrics';
export const NODE_METRICS = 'metrics.k8s.io/NodeMetrics';

export const EVERYTHING: Scope = { key: 'everything', allows: () => true };
