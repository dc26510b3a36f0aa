import { Field } from '@/lib/k8s/field';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import type { Summary } from '@/lib/kinds/definition';

const NODE_LEASES = 'kube-node-lease';

export type Lease = {
  summary: Summary;
  /** The host in `HOST_UUID`, which in a cluster is a pod's name. */
  holder?: string;
  managers: string[];
  renewedAt?: number;
  durationMs: number;
};

/** The Leases by which controllers elect a leader. Those of Nodes only tell the time. */
export class Leases {
  readonly byId = new Map<ObjectId, Lease>();
  /** The newest renewal of any Lease: a time at which renewals were surely still reaching us. */
  clock = -Infinity;

  /** Returns whether more has changed than the time of renewal. */
  follow(summary: Summary, object: KubeObject | undefined): boolean {
    if (object === undefined) return this.byId.delete(summary.id);
    const root = new Field(object);
    const renewedAt = root.get('spec', 'renewTime').time;
    this.clock = Math.max(this.clock, renewedAt ?? -Infinity);
    if (summary.namespace === NODE_LEASES) return false;
    const old = this.byId.get(summary.id);
    const lease: Lease = {
      summary,
      holder: root.get('spec', 'holderIdentity').string?.split('_')[0],
      managers: root
        .itemsAt('metadata', 'managedFields')
        .flatMap((entry) => entry.get('manager').string ?? [])
        .sort(),
      renewedAt,
      durationMs: 1000 * (root.get('spec', 'leaseDurationSeconds').number ?? 15),
    };
    this.byId.set(summary.id, lease);
    return old === undefined || old.holder !== lease.holder || old.managers.join() !== lease.managers.join();
  }
}
