import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, type ObjectId } from '@/lib/k8s/identity';
import { SelectorIndex } from '@/lib/k8s/selector-index';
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

/** `index` holds positions in `all`. */
type Candidates = { all: PluginPolicy[]; index: SelectorIndex<number> };

/** Cilium's and Calico's policies, each parsed once. */
export class PluginPolicies {
  constructor(private readonly topology: Topology) {}

  /** Whether any could select a pod in the namespace. */
  existFor(namespace: string | null): boolean {
    return this.candidatesFor(namespace).all.length > 0;
  }

  /** The policies that select, or may select, a pod or a workload's template in either direction. */
  selecting(subject: Summary): PluginPolicy[] {
    const { all, index } = this.candidatesFor(subject.namespace);
    if (all.length === 0) return [];
    const endpoint = endpointOf(subject, this.topology);
    return index
      .candidates(endpoint.labels)
      .sort((a, b) => a - b)
      .flatMap((place) => all[place] ?? [])
      .filter(({ scope }) => scope.directions.length > 0 && scope.selects(endpoint) !== false);
  }

  private candidatesFor(namespace: string | null): Candidates {
    return candidatesIn(this.topology, namespace ?? CLUSTER_SCOPE);
  }
}

const candidatesIn = query(({ topology }: TopologyDb, namespace: string): Candidates => {
  const all = [
    ...NAMESPACED_PLUGIN_POLICIES.flatMap((kind) => topology.list(kind, namespace)),
    ...GLOBAL_PLUGIN_POLICIES.flatMap((kind) => topology.list(kind, null)),
  ].flatMap(({ id }) => policiesAt(topology, id));
  return { all, index: SelectorIndex.of(all.keys(), (place) => all[place]?.scope.required ?? []) };
});

const policiesAt = query(({ topology }: TopologyDb, id: ObjectId): PluginPolicy[] => {
  const policy = topology.get(id);
  return policy ? scopesOf(policy, new Field(topology.body(id))).map((scope) => ({ policy, scope })) : [];
});
