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

/** The leader election Leases. Node Leases are used only as a clock. */
export class Leases {
  readonly byId = new Map<ObjectId, Lease>();
  /** The latest renewal of any Lease. The watch was certainly working at this time. */
  clock = -Infinity;

  /** Returns true if anything but the renewal time changed. */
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
