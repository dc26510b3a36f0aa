import type { Field } from '@/lib/k8s/field';

export type Container = { name: string; role: 'init' | 'sidecar' | 'app' | 'ephemeral'; field: Field };

const LISTS = [
  ['initContainers', 'init'],
  ['containers', 'app'],
  ['ephemeralContainers', 'ephemeral'],
] as const;

/** The containers of a pod spec, in the order init, ordinary, ephemeral. */
export function containersOf(spec: Field): Container[] {
  const containers: Container[] = [];
  for (const [list, role] of LISTS) {
    for (const field of spec.get(list).items('name')) {
      const isSidecar = role === 'init' && field.get('restartPolicy').string === 'Always';
      containers.push({ name: field.get('name').string ?? '', role: isSidecar ? 'sidecar' : role, field });
    }
  }
  return containers;
}

/** Whether it runs for as long as the pod does, and so counts towards readiness. */
export function isLongRunning({ role }: Container): boolean {
  return role === 'app' || role === 'sidecar';
}

const STATUS_LISTS: Record<Container['role'], string> = {
  init: 'initContainerStatuses',
  sidecar: 'initContainerStatuses',
  app: 'containerStatuses',
  ephemeral: 'ephemeralContainerStatuses',
};

/** What a pod's status says of one container. */
export function statusOf(pod: Field, { name, role }: Container): Field {
  const statuses = pod.get('status', STATUS_LISTS[role]);
  return statuses.items('name').find((status) => status.get('name').string === name) ?? statuses.get(name);
}
