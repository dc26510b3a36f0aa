import { codeOf } from '@/server/platform/error-code';
import { sleep, type Clock } from '@/server/platform/timing';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import { retryAfterOf, statusOf } from '@/server/sources/cluster/connect/errors';

const TIMEOUT_MS = 10_000;
/** A new connection that answers this quickly shows that the link is not congested. */
const PROMPT_MS = 2000;

/** The open connections may all be dead, though the cluster is not known to be down. */
export class ConnectionsLost extends Error {
  /** `since` is the latest time at which they can have worked. */
  constructor(
    message: string,
    readonly since: number,
  ) {
    super(message);
  }
}

/**
 * Checks that the cluster answers, always on the same connection. Whatever silently kills the watches' connections,
 * such as a VPN that reconnects, kills this one too. A pooled or new connection would succeed and hide the fault.
 */
export class Heartbeat {
  /** When the cluster last answered. */
  reachedAt = 0;
  private isEstablished = false;

  constructor(
    private readonly client: ClusterClient,
    private readonly clock: Clock,
  ) {}

  /** Throws if the watches can no longer be trusted. */
  async beat(signal: AbortSignal): Promise<void> {
    const { client, clock, isEstablished } = this;
    const askedAt = clock.now();
    try {
      await this.ask(TIMEOUT_MS, signal);
      this.reachedAt = askedAt;
    } catch (error) {
      const othersAnswer = client.lastHeardAt > askedAt + TIMEOUT_MS / 2;
      if (codeOf(error) !== 'ETIMEDOUT' || !othersAnswer) throw error;
      // Either lists are saturating a slow link, or only new connections work. A prompt answer on a new one shows the
      // latter.
      if (isEstablished && (await this.answersPromptly(signal))) {
        throw new ConnectionsLost('The connections to the cluster went silent.', askedAt);
      }
    }
  }

  private answersPromptly(signal: AbortSignal): Promise<boolean> {
    return this.ask(PROMPT_MS, signal).then(
      () => true,
      () => false,
    );
  }

  private async ask(timeoutMs: number, signal: AbortSignal): Promise<void> {
    this.isEstablished = false;
    try {
      await this.client.json('/api', { signal, timeoutMs, throttleRetries: 0, isHeartbeat: true });
    } catch (error) {
      // A 429 still proves that the server is reachable.
      if (statusOf(error) !== 429) throw error;
      await sleep(this.clock, retryAfterOf(error), signal);
    }
    this.isEstablished = true;
  }
}
