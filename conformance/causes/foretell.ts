// Previews a step of a staging before it is made.
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { preview } from '@/lib/views/preview/preview';
import type { Engine } from '@/server/engine/engine';

type Kubectl = (command: string, input?: string) => Promise<string>;

/** The messages of the problems that a kubectl command would introduce. A dry run gives the object that it would write. */
export async function foretell(engine: Engine, kubectl: Kubectl, command: string, input?: string): Promise<string[]> {
  const deleted = /^delete (\S+)/.exec(command)?.[1];
  const dryRun = command
    .replace(/^scale (\S+) --replicas=(\d+)/, 'patch $1 -p {"spec":{"replicas":$2}}')
    .replace(/^cordon (\S+)/, 'patch node/$1 -p {"spec":{"unschedulable":true}}');
  const text = await kubectl(
    `${deleted === undefined ? `${dryRun} --dry-run=server` : `get ${deleted}`} -o json`,
    input,
  );
  const object = engine.redactor.object(JSON.parse(text) as KubeObject);
  const id = idOf(object);
  const { introduced } = preview(
    (now) => engine.read(EVERYTHING, now),
    deleted === undefined ? { manifests: [{ id, object }] } : { delete: [id] },
  );
  return introduced.flatMap(({ severity, message }) => (severity === 'info' ? [] : message));
}
