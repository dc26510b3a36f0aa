import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { Field } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import { compareStates } from '@/lib/k8s/state-counts';
import type { State } from '@/lib/k8s/vocabulary';
import type { Summary } from '@/lib/kinds/definition';
import { containersOf, statusOf, type Container } from '@/lib/kinds/workloads/template/containers';
import { podsOf } from '@/lib/store/family';

const MOST_PODS = 200;

export type ContainerChoice = Pick<Container, 'name' | 'role'> & {
  phase: 'waiting' | 'running' | 'terminated';
  restarts: number;
};

/** The pods and containers whose logs can be read. Both lists begin with the most relevant. */
export type LogChoices = {
  pods: { id: ObjectId; name: string; state: State }[];
  totalPods: number;
  /** The pod that was asked for if it is still there, else the first. */
  pod?: { id: ObjectId; name: string; containers: ContainerChoice[] };
};

export function logChoices(db: ClusterView, subject: Summary, wanted?: string): LogChoices {
  return choicesAmong(db, podsOf(db.topology, subject), wanted);
}

export function choicesAmong(db: ClusterView, candidates: readonly Summary[], wanted?: string): LogChoices {
  const pods = candidates
    .map((pod) => ({ ...pod, state: db.health(pod.id).state }))
    .sort(
      (a, b) =>
        Number(!!a.facts.dormant) - Number(!!b.facts.dormant) ||
        compareStates(a.state, b.state) ||
        (b.createdAt ?? 0) - (a.createdAt ?? 0),
    );
  const chosen = pods.find(({ name }) => name === wanted) ?? pods[0];
  return {
    pods: pods
      .filter((pod, index) => index < MOST_PODS || pod === chosen)
      .map(({ id, name, state }) => ({ id, name, state })),
    totalPods: pods.length,
    pod: chosen && {
      id: chosen.id,
      name: chosen.name,
      containers: containerChoices(new Field(db.topology.body(chosen.id))),
    },
  };
}

/** First an init container that holds the pod up, then the one that kubectl would pick. */
export function containerChoices(pod: Field): ContainerChoice[] {
  const preferred = pod.get('metadata', 'annotations', 'kubectl.kubernetes.io/default-container').string;
  const containers = containersOf(pod.get('spec'));
  const isBlocking = (container: Container): boolean => {
    const status = statusOf(pod, container);
    return container.role === 'init' && status.exists && status.get('state', 'terminated', 'exitCode').number !== 0;
  };
  const first =
    containers.find(isBlocking) ??
    containers.find(({ name }) => name === preferred) ??
    containers.find(({ role }) => role === 'app');
  return containers
    .toSorted((a, b) => Number(b === first) - Number(a === first))
    .map((container) => {
      const status = statusOf(pod, container);
      const phase = (['running', 'terminated'] as const).find((key) => status.get('state', key).exists) ?? 'waiting';
      return { name: container.name, role: container.role, phase, restarts: status.get('restartCount').number ?? 0 };
    });
}
