import { DAEMON_SET, DEPLOYMENT, STATEFUL_SET } from '@/lib/k8s/kind-keys';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Summary } from '@/lib/kinds/definition';
import { agentOf } from '@/lib/kinds/workloads/agents/agents';
import type { Topology } from '@/lib/store/topology';
import type { Lens } from './map-view';

const AGENT_KINDS = [DAEMON_SET, DEPLOYMENT, STATEFUL_SET];

export function categoryOf(lens: Lens): Category | undefined {
  return lens === 'relationships' || lens === 'ownership' ? undefined : lens;
}

/** The workloads in a namespace (null: any) that run a metrics or log agent. They belong in the observability lens. */
export function agentsIn(topology: Topology, namespace: string | null): Summary[] {
  return AGENT_KINDS.flatMap((kind) => topology.list(kind, namespace)).filter(agentOf);
}
