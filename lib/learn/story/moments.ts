// The moments of the story that `lab/record-demo.ts` tells. They are found by content, so it can be recorded again.
import { Field } from '@/lib/k8s/field';
import { idOf, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';

export const RELEASED = 'apps/Deployment/shop/catalog';
export const BROKEN = 'apps/Deployment/shop/payments';
export const EDITED = 'apps/Deployment/shop/cart';

export type Moment = 'calm' | 'released' | 'rolling' | 'rolled-out' | 'broken' | 'edited';
/** RFC 3339, for `at=`. */
export type Moments = Partial<Record<Moment, string>>;

/** Time for related writes to arrive. */
const SETTLE_MS = 1000;
/** Time for the last old pod to go. */
const SHUTDOWN_MS = 8000;

/** `writes` are those after the first sync, in order. */
export function momentsIn(writes: readonly { at: number; object: KubeObject }[]): Moments {
  const when = (id: ObjectId, holds: (root: Field) => boolean, offset = 0): string | undefined => {
    const found = writes.find(({ object }) => idOf(object) === id && holds(new Field(object)));
    return formatTime(found && found.at + offset);
  };
  const failed = writes.find(({ object }) => idOf(object).startsWith('core/Pod/shop/payments-') && backsOff(object));
  return {
    calm: when(RELEASED, () => true, -SETTLE_MS),
    released: when(RELEASED, (root) => !isObserved(root)),
    rolling: when(RELEASED, (root) => isObserved(root) && count(root, 'updatedReplicas') > 0, SETTLE_MS),
    'rolled-out': when(RELEASED, isSettled, SHUTDOWN_MS),
    broken: formatTime(failed && failed.at + SETTLE_MS),
    edited: when(EDITED, isSettled, SETTLE_MS),
  };
}

function count(root: Field, name: string): number {
  return root.get('status', name).number ?? 0;
}

function isObserved(root: Field): boolean {
  return count(root, 'observedGeneration') === root.get('metadata', 'generation').number;
}

function isSettled(root: Field): boolean {
  const wanted = root.get('spec', 'replicas').number;
  return (
    isObserved(root) && ['replicas', 'updatedReplicas', 'readyReplicas'].every((name) => count(root, name) === wanted)
  );
}

function backsOff(pod: KubeObject): boolean {
  const containers = new Field(pod).itemsAt('status', 'containerStatuses');
  return containers.some((container) => container.get('state', 'waiting', 'reason').string?.endsWith('BackOff'));
}
