import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';
import {
  endpointOf,
  GLOBAL_PLUGIN_POLICIES,
  NAMESPACED_PLUGIN_POLICIES,
  scopesOf,
} from '@/lib/kinds/networking/plugin-policies/plugin-policy';
import type { Scope } from '@/lib/kinds/networking/plugin-policies/scope';
import { query } from '@/lib/query/query';
import type { Topology, TopologyDb } from '@/lib/store/topology';

export type PluginPolicy = { policy: Summary; scope: Scope };

/** Cilium's and Calico's policies, each parsed once. */
export class PluginPolicies {
  constructor(private readonly topology: Topology) {}

  /** Whether any could select a pod in the namespace. */
  existFor(namespace: string | null): boolean {
    return this.candidatesFor(namespace).length > 0;
  }

  /** Those that select a pod or a workload's template in either direction, or may do so. */
  selecting(subject: Summary): PluginPolicy[] {
    const candidates = this.candidatesFor(subject.namespace);
    if (candidates.length === 0) return [];
    const endpoint = endpointOf(subject, this.topology);
    return candidates.filter(({ scope }) => scope.directions.length > 0 && scope.selects(endpoint) !== false);
  }

  private candidatesFor(namespace: string | null): readonly PluginPolicy[] {
    return candidatesIn(this.topology, namespace ?? CLUSTER_SCOPE);
  }
}

const candidatesIn = query(({ topology }: TopologyDb, namespace: string): PluginPolicy[] =>
  [
    ...NAMESPACED_PLUGIN_POLICIES.flatMap((kind) => topology.list(kind, namespace)),
    ...GLOBAL_PLUGIN_POLICIES.flatMap((kind) => topology.list(kind, null)),
  ].flatMap(({ id }) => policiesAt(topology, id)),
);

const policiesAt = query(({ topology }: TopologyDb, id: ObjectId): PluginPolicy[] => {
  const policy = topology.get(id);
  return policy ? scopesOf(policy, new Field(topology.body(id))).map((scope) => ({ policy, scope })) : [];
});
