import type { PodPlan } from '@/bench/cluster/pods';
import type { JsonObject } from '@/lib/k8s/json';

/** Above the indexes of the ten-pod applications, and within the lab's Service range of 10.96.0.0/16. */
const FIRST_SERVICE = 10_000;
const FIRST_POD = 1 << 21;

/** Hands out Nodes and addresses, so that no two pods or Services share an address. */
export class Placement {
  private pods = 0;
  private services = 0;

  constructor(readonly nodes: number) {}

  pod(namespace: string, name: string, owner: JsonObject[]): PodPlan {
    const index = this.podIndex();
    return { namespace, name, owner, index, node: index % this.nodes };
  }

  podIndex(): number {
    return FIRST_POD + this.pods++;
  }

  serviceIndex(): number {
    return FIRST_SERVICE + this.services++;
  }
}
