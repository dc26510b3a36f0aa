import { getOrCreate } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import type { Summary } from '@/lib/kinds/definition';
import {
  endpointOf,
  GLOBAL_PLUGIN_POLICIES,
  NAMESPACED_PLUGIN_POLICIES,
  scopesOf,
} from '@/lib/kinds/networking/plugin-policies/plugin-policy';
import type { Scope } from '@/lib/kinds/networking/plugin-policies/scope';
import type { Topology } from '@/lib/store/topology';

export type PluginPolicy = { policy: Summary; scope: Scope };

/** Cilium's and Calico's policies, each parsed once for the question at hand. */
export class PluginPolicies {
  private readonly byNamespace = new Map<string | null, PluginPolicy[]>();

  constructor(private readonly topology: Topology) {}

  /** Those that select a pod or a workload's template in either direction, or may do so. */
  selecting(subject: Summary): PluginPolicy[] {
    const candidates = [
      ...this.in(subject.namespace, NAMESPACED_PLUGIN_POLICIES),
      ...this.in(null, GLOBAL_PLUGIN_POLICIES),
    ];
    if (candidates.length === 0) return [];
    const endpoint = endpointOf(subject, this.topology);
    return candidates.filter(({ scope }) => scope.directions.length > 0 && scope.selects(endpoint) !== false);
  }

  private in(namespace: string | null, kinds: readonly string[]): PluginPolicy[] {
    return getOrCreate(this.byNamespace, namespace, () =>
      kinds
        .flatMap((kind) => this.topology.list(kind, namespace))
        .flatMap((policy) =>
          scopesOf(policy, new Field(this.topology.body(policy.id))).map((scope) => ({ policy, scope })),
        ),
    );
  }
}
