import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { createBackend } from '@/server/http/backend';
import { inThread } from '@/server/http/testing/in-thread';
import type { Source } from '@/server/sources/source';
import { Clusters } from './clusters';
import { Engine } from './engine';

afterEach(() => vi.useRealTimers());

/** Each cluster holds one Namespace of its own name. `mute` never answers, and `stuck` cannot even be set up. */
function setUp(first: string) {
  const running = new Set<string>();
  const engineOf = (name: string) => {
    const run: Source['run'] = async (emit, signal) => {
      running.add(name);
      if (name !== 'mute') {
        emit({ type: 'upsert', object: { apiVersion: 'v1', kind: 'Namespace', metadata: { name } } });
        emit({ type: 'connection', connection: { status: 'connected' } });
      }
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      running.delete(name);
    };
    return inThread(new Engine({ info: { type: 'cluster', name }, now: () => 0, run }));
  };
  let free = () => {};
  const stuck = new Promise<void>((resolve) => (free = resolve));
  const clusters = new Clusters(engineOf(first), ['stuck', 'east', 'west'], async (name) => {
    if (name === 'stuck') await stuck;
    return engineOf(name);
  });
  onTestFinished(() => {
    free();
    return clusters.close();
  });
  const namespaces = async (name: string): Promise<unknown> =>
    (await createBackend(clusters).respond('namespaces', new Request(`http://localhost/?cluster=${name}`))).json();
  return { clusters, running, namespaces };
}

it('answers for each cluster while others are dead', async () => {
  const { namespaces } = setUp('mute');
  void namespaces('stuck');
  expect(await namespaces('mute')).toHaveProperty('error.code', 'not-ready');
  expect(await namespaces('east')).toEqual({ namespaces: ['east'] });
  expect(await namespaces('west')).toEqual({ namespaces: ['west'] });
});

it('starts an engine on first use, and stops it when idle unless it is watched or the default', async () => {
  vi.useFakeTimers();
  const { clusters, running, namespaces } = setUp('home');
  expect([...running]).toEqual(['home']);
  void clusters.open('stuck');
  await clusters.open('east');
  const screen = await createBackend(clusters).respond('stream', new Request('http://localhost/?cluster=west'));
  await vi.advanceTimersByTimeAsync(4 * 60_000);
  expect([...running]).toEqual(['home', 'east', 'west']);
  await vi.advanceTimersByTimeAsync(2 * 60_000);
  expect([...running]).toEqual(['home', 'west']);
  await screen.body!.cancel();
  await vi.advanceTimersByTimeAsync(6 * 60_000);
  expect([...running]).toEqual(['home']);
  vi.useRealTimers();
  expect(await namespaces('east')).toEqual({ namespaces: ['east'] });
});
