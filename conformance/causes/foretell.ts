// Previews a step of a trial before it is applied.
import { waitUntil } from '@/lab/wait';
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
  const written = JSON.parse(text) as KubeObject;
  const object = engine.redactor.object(written);
  const id = idOf(object);
  // The dry run reflects every earlier write. Wait until the engine has them too, or the preview would blame them on
  // this command.
  await waitUntil(`the engine to have ${id}`, () => {
    const held = engine.read(EVERYTHING).topology.storedBody(id);
    return Number(held?.metadata.resourceVersion ?? 0) >= Number(written.metadata.resourceVersion ?? 0);
  });
  const { introduced } = preview(
    (now) => engine.read(EVERYTHING, now),
    deleted === undefined ? { manifests: [{ id, object }] } : { delete: [id] },
  );
  return introduced.flatMap(({ severity, message }) => (severity === 'info' ? [] : message));
}
