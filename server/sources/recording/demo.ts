import { join } from 'node:path';
import { momentsIn, type Moments } from '@/lib/learn/story/moments';
import { packageRoot } from '@/server/platform/package-root';
import type { Source } from '@/server/sources/source';
import { readRecording, type Recording } from './read-recording';
import { openBytes } from './recording-source';
import { Replay, type ReplayOptions } from './replay';

export const DEMO_PATH = join(packageRoot, 'demo', 'shop.driftmap');
/** How much of the story has happened when the demo opens. */
export const DEMO_PAST_MS = 150_000;
/** A command that is copied from the demo must not reach the viewer's current context. */
export const DEMO_KUBECTL_FLAGS = ['--context=driftmap-demo'];

/** The bundled recording of the lab, which `npm run record-demo` makes. */
export async function openDemo(options: ReplayOptions = {}, name = 'demo'): Promise<Source> {
  return new Replay({ type: 'recording', name, isDemo: true }, await readDemo(), { past: DEMO_PAST_MS, ...options });
}

export async function demoMoments(): Promise<Moments> {
  const { header, entries } = await readDemo();
  const story = entries.slice(entries.findIndex(({ type }) => type === 'ready'));
  const start = Date.parse(header.startedAt);
  return momentsIn(
    story.flatMap((entry) => (entry.type === 'upsert' ? { at: start + entry.at, object: entry.object } : [])),
  );
}

async function readDemo(): Promise<Recording> {
  return readRecording(await openBytes(DEMO_PATH), DEMO_PATH);
}
