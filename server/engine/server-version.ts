import { setTimeout as sleep } from 'node:timers/promises';
import { Field } from '@/lib/k8s/field';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';

/** A control plane behind a load balancer is upgraded without any break in the connection. */
const REFRESH_MS = 60_000;
const FIRST_WAIT_MS = 200;

/** The version of Kubernetes. It is read only when someone asks, and a slow server holds up no answer. */
export class ServerVersion {
  private known?: string;
  private askedAt = -Infinity;

  constructor(private readonly api: ClusterClient | undefined) {}

  async get(isConnected: boolean): Promise<string | undefined> {
    if (this.api && isConnected && performance.now() - this.askedAt > REFRESH_MS) {
      this.askedAt = performance.now();
      const asking = this.api.json('/version').then(
        (answer) => (this.known = new Field(answer).get('gitVersion').string),
        () => undefined,
      );
      if (this.known === undefined) await Promise.race([asking, sleep(FIRST_WAIT_MS)]);
    }
    return this.known;
  }
}
