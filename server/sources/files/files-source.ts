import { setImmediate } from 'node:timers/promises';
import type { KindKey } from '@/lib/k8s/identity';
import { EVERY_KIND, type Coverage, type Problem, type SourceEvent } from '@/lib/k8s/source-event';
import { counted, listed } from '@/lib/k8s/text';
import { replayRecording } from '@/server/sources/recording/recording-source';
import type { Source } from '@/server/sources/source';
import { SourceError } from '@/server/sources/source-error';
import { displayPath, InputReader, type Input } from './input-files';
import { readFiles, unpacked, type FileSet } from './read-files';

export type FilesOptions = {
  /** Files, folders, archives, or `-` for standard input. */
  paths: string[];
  /** The namespaces of `-n`. The first is also the default for manifests that name none. */
  namespaces: string[];
  /** The files hold everything, so that what they lack is missing. */
  complete: boolean;
  stdin?: NodeJS.ReadableStream;
};

const EVENTS_PER_SLICE = 500;
const PROBLEMS_IN_ERROR = 10;

/** Reads everything at once, so that input with nothing to show is refused before a server starts. */
export async function openFiles({ paths, namespaces, complete, stdin }: FilesOptions): Promise<Source> {
  const reader = new InputReader(stdin);
  const inputs: Input[] = [];
  for (const path of paths) {
    const input = await reader.read(path);
    if (input.recording) {
      if (paths.length === 1) return replayRecording(input.recording, displayPath(path), { namespaces });
      const message = `${displayPath(path)} is a recording, which cannot be mixed with other input.`;
      throw new SourceError({ message, fix: 'Give it as the only --from.' });
    }
    inputs.push(input);
  }
  const names = paths.map(displayPath);
  const files = readFiles(inputs, namespaces[0] ?? 'default');
  if (files.manifests.length === 0) throw new SourceError(nothingFound(names, files.problems));
  const now = files.newest ?? Date.now();
  return sourceOf(eventsOf(files, namespaces, complete), names.join(', '), now);
}

/** The source runs once and then releases its events, so that no unredacted object stays in memory. */
function sourceOf(events: Generator<SourceEvent>, location: string, now: number): Source {
  return {
    info: { type: 'files', name: 'files', location },
    now: () => now,
    async run(emit, signal) {
      let count = 0;
      for (const event of events) {
        if (signal.aborted) return;
        emit(event);
        if (++count % EVENTS_PER_SLICE === 0) await setImmediate();
      }
      await setImmediate();
    },
  };
}

function* eventsOf(files: FileSet, namespaces: readonly string[], complete: boolean): Generator<SourceEvent> {
  const isWanted = (namespace: string | null | undefined): boolean =>
    !namespace || namespaces.length === 0 || namespaces.includes(namespace);
  for (const each of files.manifests.splice(0)) {
    if (isWanted(each.object.metadata.namespace)) yield { type: 'upsert', object: unpacked(each) };
  }
  const coverage = [...(complete ? completeCoverage(namespaces, files.clusterScoped) : []), ...files.coverage];
  // Coverage is sent after the objects. Otherwise a missing reference would start a grace period, which never ends
  // because the clock of a dump stands still.
  for (const entry of coverage) if (isWanted(entry.namespace)) yield { type: 'coverage', coverage: entry };
  for (const problem of files.problems) yield { type: 'unreadable', problem };
  yield { type: 'connection', connection: { status: 'connected' } };
}

/** With `-n`, nothing is claimed about the namespaces that were left out. */
function completeCoverage(namespaces: readonly string[], clusterScoped: ReadonlySet<KindKey>): Coverage[] {
  const synced = (kind: KindKey, namespace: string | null): Coverage => ({ kind, namespace, status: 'synced' });
  if (namespaces.length === 0) return [synced(EVERY_KIND, null)];
  return [
    ...namespaces.map((namespace) => synced(EVERY_KIND, namespace)),
    ...[...clusterScoped].map((kind) => synced(kind, null)),
  ];
}

function nothingFound(names: readonly string[], problems: readonly Problem[]): Problem {
  const causes = problems.slice(0, PROBLEMS_IN_ERROR).map(({ message }) => message);
  if (problems.length > causes.length) causes.push(`And ${counted(problems.length - causes.length, 'more problem')}.`);
  const advice = 'Give YAML or JSON manifests, the output of "kubectl get -o yaml", a support bundle or a recording.';
  return {
    message: [`No Kubernetes objects were found in ${listed(names)}.`, ...causes].join('\n'),
    fix: problems.find(({ fix }) => fix)?.fix ?? advice,
  };
}
