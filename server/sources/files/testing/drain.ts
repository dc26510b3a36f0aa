import { Readable } from 'node:stream';
import { idOf } from '@/lib/k8s/identity';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Source } from '@/server/sources/source';
import { openFiles, type FilesOptions } from '../files-source';

/** Runs a source to its end, and groups its events. */
export async function drain(source: Source) {
  const events: SourceEvent[] = [];
  await source.run((event) => events.push(event), new AbortController().signal);
  const objects = events.flatMap((event) => (event.type === 'upsert' ? [event.object] : []));
  const coverage = events.flatMap((event) => (event.type === 'coverage' ? [event.coverage] : []));
  return {
    source,
    events,
    objects,
    ids: objects.map(idOf),
    coverage: coverage.map(({ kind, namespace, status }) => `${kind} ${namespace ?? '_'} ${status}`).sort(),
    problems: events.flatMap((event) => (event.type === 'unreadable' ? [event.problem.message] : [])),
  };
}

export async function readPaths(paths: string[], options: Partial<FilesOptions> = {}) {
  return drain(await openFiles({ paths, namespaces: [], complete: false, ...options }));
}

export function readStdin(content: string | Buffer, options: Partial<FilesOptions> = {}) {
  return readPaths(['-'], { stdin: Readable.from([content]), ...options });
}
