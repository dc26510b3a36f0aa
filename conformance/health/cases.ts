import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { createGraph } from '@/lib/analysis';
import { GraphReader } from '@/lib/analysis/health/reader';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { STATES, type State } from '@/lib/k8s/vocabulary';
import type { KindCatalog } from '@/lib/kinds/catalog';
import type { Health } from '@/lib/kinds/health';
import { newestTime } from '@/server/sources/files/newest-time';

export type Case = { source: string; expected: State; object: KubeObject };

const line = z.object({
  source: z.string(),
  expected: z.enum(STATES),
  object: z.looseObject({ apiVersion: z.string(), kind: z.string(), metadata: z.looseObject({}).nullish() }),
});

/** Every case stands for an object in a cluster, so it is given the name and uid that some of them lack. */
export async function readCases(corpus: string, file: string): Promise<Case[]> {
  const text = await readFile(join(corpus, 'health', file), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((json) => {
      const { source, expected, object } = line.parse(JSON.parse(json));
      const metadata = { name: 'unnamed', uid: 'uid', ...object.metadata };
      return { source, expected, object: { ...object, metadata } };
    });
}

/** The verdict that the dashboard would show for the object alone, opened as a file. */
export function verdictOn({ object }: Case, catalog: KindCatalog): Health {
  const now = newestTime([object]) ?? 0;
  const graph = createGraph({ catalog });
  graph.apply({ type: 'upsert', object }, now);
  return new GraphReader(graph).read(EVERYTHING, now).health(idOf(object));
}

/** The corpus's labels have no `terminating` state. */
export function scoredState({ state }: Health): State {
  return state === 'terminating' ? 'progressing' : state;
}

/** The held-out set: about a third of the vendors, chosen by a hash of the last two labels of the API group. */
export function isSetAside({ object }: Case): boolean {
  const vendor = object.apiVersion.replace(/\/.*/, '').split('.').slice(-2).join('.');
  return createHash('sha256').update(vendor).digest().readUInt32BE(0) % 3 === 0;
}
