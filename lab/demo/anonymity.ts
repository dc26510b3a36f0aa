// Keeps the machine on which the demo is recorded out of the recording.
import { homedir, hostname } from 'node:os';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { packageRoot } from '@/server/platform/package-root';
import type { Source } from '@/server/sources/source';

const CONTEXT_CHARACTERS = 80;

export function withoutHostName(cluster: Source): Source {
  return {
    info: { ...cluster.info, name: 'demo' },
    now: () => cluster.now(),
    run: (emit, signal) =>
      cluster.run((received) => {
        const event = anonymous(received);
        if (event) emit(event);
      }, signal),
  };
}

/**
 * The machine's name is in the API server's own Lease, which is left out, and in Events that client-go signs as
 * COMPONENT-HOST: all of the scheduler's, and the rare ones of the API server's repair controllers.
 */
export function anonymous(event: SourceEvent): SourceEvent | undefined {
  if (event.type !== 'upsert') return event;
  const root = new Field(event.object);
  if (root.get('metadata', 'labels', 'apiserver.kubernetes.io/identity').exists) return undefined;
  const component = root.get('reportingComponent').string;
  if (!component || !root.get('reportingInstance').string?.startsWith(`${component}-`)) return event;
  return { ...event, object: { ...event.object, reportingInstance: component } };
}

/** A name or path of this machine in the text, with what is around it, since a refused recording is not kept. */
export function traceOfMachine(text: string, lab: Pick<Lab, 'folder' | 'server'>): string | undefined {
  const hostNames = [`"${hostname()}"`, `"${hostname()}_`, `-${hostname()}"`];
  const traces = [lab.folder, lab.server, packageRoot, `"${homedir()}/`, ...hostNames];
  const found = traces.find((trace) => text.includes(trace));
  if (found === undefined) return undefined;
  const at = text.indexOf(found);
  return `${found} in …${text.slice(Math.max(0, at - CONTEXT_CHARACTERS), at + found.length + CONTEXT_CHARACTERS)}…`;
}
