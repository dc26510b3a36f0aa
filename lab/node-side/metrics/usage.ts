import type { Container, Pod } from '@/lab/api/objects';
import { ANNOTATIONS, settingFor } from '@/lab/node-side/annotations';
import { fractionOf } from '@/lab/node-side/digest';
import { parseQuantity } from '@/lib/k8s/quantity';

/** Cores and bytes. */
export interface Usage {
  cpu: number;
  memory: number;
}

const ASSUMED_REQUESTS: Usage = { cpu: 0.01, memory: 64 * 2 ** 20 };

/** A little under half of the request, wandering a bit from sample to sample, unless an annotation sets it. */
export function usageOf(pod: Pod, container: Container, isMain: boolean, sampledAt: number): Usage {
  const measure = (resource: keyof Usage): number => {
    const set = parseQuantity(settingFor(pod, ANNOTATIONS[resource], container.name, isMain));
    const request = parseQuantity(container.resources?.requests?.[resource]) ?? ASSUMED_REQUESTS[resource];
    const seed = `${pod.metadata.uid}/${container.name}/${resource}`;
    return set ?? request * (0.38 + 0.1 * fractionOf(seed) + 0.04 * fractionOf(`${seed}/${sampledAt}`));
  };
  return { cpu: measure('cpu'), memory: measure('memory') };
}

export function asQuantities({ cpu, memory }: Usage): Record<keyof Usage, string> {
  return { cpu: `${Math.round(cpu * 1e9)}n`, memory: `${Math.round(memory / 1024)}Ki` };
}
