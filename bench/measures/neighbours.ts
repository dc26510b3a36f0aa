import { setTimeout as sleep } from 'node:timers/promises';
import type { Figures } from '@/bench/figures';
import { HOME } from '@/bench/probe';
import type { Stage } from '@/bench/stage';
import { timed } from '@/bench/statistics';

const POLL_MS = 20;

/** The longest wait for the list of namespaces, which the cluster's own thread answers, beside each costly request. */
export async function measureNeighbours({ dashboard }: Stage): Promise<Figures> {
  const get = async (path: string): Promise<void> => {
    const response = await fetch(`${dashboard.url}/api/v1/${path}`);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} was refused: ${text}`);
  };
  const beside = async (path: string): Promise<number> => {
    const costly = { isDone: false };
    const answered = get(path).finally(() => (costly.isDone = true));
    const waits: number[] = [];
    const poll = async (): Promise<void> => {
      while (!costly.isDone) {
        waits.push(await timed(() => get('namespaces')));
        await sleep(POLL_MS);
      }
    };
    await Promise.all([answered, poll()]);
    return Math.max(...waits);
  };
  const at = new Date(Date.now() - 1000).toISOString();
  const rewinding = { waited: 0 };
  const wholeRewind = await timed(async () => {
    rewinding.waited = await beside(`findings?posture=false&at=${at}`);
  });
  return {
    wholeRewind,
    besideImpact: await beside(`impact?id=core/Namespace/_/${HOME}`),
    besideReport: await beside('report'),
    besideRewind: Math.max(rewinding.waited, await beside(`findings?namespace=${HOME}&at=${at}`)),
  };
}
