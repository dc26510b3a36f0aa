import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { hasTemplate, podIn } from '@/lib/analysis/posture/workloads';
import { groupBy } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import { POD } from '@/lib/k8s/kind-keys';
import { callsIn, type Call } from '@/lib/kinds/workloads/template/calls';
import { query } from '@/lib/query/query';
import { WIRING } from '@/lib/store/inputs';

/** What a workload's template, or a bare pod, says about its calls. */
export type Caller = {
  id: ObjectId;
  /** One for each host and port. */
  calls: Call[];
  /** False when the workload is scaled to zero, suspended or being deleted. */
  isActive: boolean;
  dnsPolicy: string;
  hostNetwork: boolean;
  nameservers: string[];
  searches: string[];
};

/** The top-level workloads and bare pods that may call a Service. Status changes do not invalidate this query. */
export const callersIn = query(({ topology, cache }: ClusterView, namespace: string): ObjectId[] => {
  // Depends on WIRING directly, because reading through `db.wiring` would copy every summary whenever a pod changes.
  topology.read(WIRING, namespace);
  return cache.graph.untracked(() => {
    const candidates = topology
      .everythingIn(namespace)
      .filter(({ facts, references }) => !facts.dormant && references.some(({ type }) => type === 'calls'));
    // Sibling pods share one `owners` array, so it can be used as a key.
    return [...groupBy(candidates, ({ owners }) => owners).values()]
      .filter(([first]) => !topology.owners(first).some((owner) => hasTemplate(topology, owner)))
      .flatMap((tops) => tops.filter((each) => each.kindKey === POD || hasTemplate(topology, each)))
      .map(({ id }) => id)
      .sort();
  });
});

export const callerOf = query(({ topology }: ClusterView, id: ObjectId): Caller | undefined => {
  const summary = topology.get(id);
  if (summary === undefined) return undefined;
  const object = new Field(topology.body(id));
  const spec = podIn(object, summary).get('spec');
  // A name in /etc/hosts never reaches DNS.
  const aliases = spec.itemsAt('hostAliases').flatMap((alias) => alias.get('hostnames').strings);
  const calls = callsIn(spec, summary.namespace).filter(({ host }) => !aliases.includes(host));
  const isIdle = summary.facts.wantsNoPods ?? object.get('spec', 'suspend').isTrue;
  return {
    id,
    calls: [...groupBy(calls, keyOf).values()].map(([first]) => first),
    isActive: !isIdle && summary.health.state !== 'terminating',
    dnsPolicy: spec.get('dnsPolicy').string ?? 'ClusterFirst',
    hostNetwork: summary.facts.hostNetwork ?? false,
    nameservers: spec.get('dnsConfig', 'nameservers').strings,
    searches: spec.get('dnsConfig', 'searches').strings,
  };
});

export function keyOf({ service, host, port }: Call): string {
  return [service, host, port].join(' ');
}
