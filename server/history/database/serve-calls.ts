// The store thread's end of a HistoryStore.
import { parentPort } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Answer, Call, ThreadSettings } from '@/server/history/store-thread';
import { collectWhenIdle } from '@/server/platform/heap';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { Redactor } from '@/server/sources/redaction/redactor';
import { faultOf } from './faults';

export function redactorFor({ secret, settings }: ThreadSettings): Redactor {
  return new Redactor(new DigestKey(Buffer.from(secret)), settings);
}

/** One call at a time, since all share one connection. */
export function serveCalls(store: object): void {
  collectWhenIdle();
  const oneAtATime = pLimit(1);

  async function answer({ id, name, args }: Call): Promise<Answer> {
    try {
      return { id, result: await (Reflect.get(store, name) as (...values: unknown[]) => Promise<unknown>)(...args) };
    } catch (error) {
      const { code, message } = faultOf(error);
      return { id, fault: { code, message } };
    }
  }

  parentPort?.on('message', (call: Call) => {
    void oneAtATime(async () => {
      parentPort?.postMessage(await answer(call));
      if (call.name === 'close') parentPort?.close();
    });
  });
}
