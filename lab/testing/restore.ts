import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '@/lab/lab';
import { waitUntil } from '@/lab/wait';
import type { KubeObject } from '@/lib/k8s/identity';

/** Gives false if a Node was changed, which deleting cannot undo. */
export type Restore = () => Promise<boolean>;

type Range = { kvs?: { key: string }[] };
type Nodes = { items: (KubeObject & { status: { volumesAttached?: unknown[] } })[] };

const SYSTEM_NAMESPACES = ['default', 'kube-node-lease', 'kube-public', 'kube-system'];
/** The API server and the controllers create these some time after they are ready. */
const LATE_KEYS = /^\/registry\/(leases|configmaps|serviceaccounts)\/kube-system\//;
/** Without a deleted pod's claim and volume, the controller detaches only at its next sweep, up to a minute later. */
const VOLUME_KEYS = /^\/registry\/(persistentvolume|volumeattachments|csidrivers|storageclasses)/;
/** etcd takes 128 operations in one transaction. */
const BATCH = 120;

/**
 * Notes what a lab holds now, and gives the function that removes all that is added later: objects, files in the lab's
 * folder, and the audit log. Objects are deleted in etcd, since the API server would wait for each one's finalizers.
 */
export async function markState(lab: Lab): Promise<Restore> {
  const nodes = await nodeSettings(lab);
  if (nodes !== '[]') await waitUntil('the system namespaces', async () => hasNamespaceDefaults(await keysIn(lab)));
  const keys = new Set(await keysIn(lab));
  // Kubeconfigs are written on first use, and must be among the files that stay.
  for (const user of ['driftmap', 'alice', 'bob'] as const) lab.kubeconfigFor(user);
  const files = new Set(readdirSync(lab.folder));

  return async () => {
    // A controller may replace an object before it sees that the owner has gone too.
    await waitUntil('the objects of earlier tests to go', async () => {
      const isDetached = (await listNodes(lab)).every(({ status }) => !status.volumesAttached?.length);
      const added = (await keysIn(lab)).filter((key) => !keys.has(key) && !LATE_KEYS.test(key));
      await deleteKeys(lab, isDetached ? added : added.filter((key) => !VOLUME_KEYS.test(key)));
      return added.length === 0 && isDetached;
    });
    for (const name of readdirSync(lab.folder)) {
      if (!files.has(name)) rmSync(join(lab.folder, name), { recursive: true });
    }
    truncateSync(lab.auditLog);
    return (await nodeSettings(lab)) === nodes;
  };
}

function hasNamespaceDefaults(keys: readonly string[]): boolean {
  return SYSTEM_NAMESPACES.flatMap((name) => [
    `/registry/serviceaccounts/${name}/default`,
    `/registry/configmaps/${name}/kube-root-ca.crt`,
  ]).every((key) => keys.includes(key));
}

async function listNodes({ client }: Lab): Promise<Nodes['items']> {
  return (await client.get<Nodes>('/api/v1/nodes')).items;
}

async function nodeSettings(lab: Lab): Promise<string> {
  return JSON.stringify((await listNodes(lab)).map(({ metadata, spec }) => [metadata.uid, metadata.labels, spec]));
}

async function keysIn(lab: Lab): Promise<string[]> {
  const range = { key: btoa('/registry/'), range_end: btoa('/registry0'), keys_only: true };
  const { kvs = [] } = (await callEtcd(lab, 'range', range)) as Range;
  return kvs.map(({ key }) => atob(key));
}

async function deleteKeys(lab: Lab, keys: readonly string[]): Promise<void> {
  for (let start = 0; start < keys.length; start += BATCH) {
    const success = keys.slice(start, start + BATCH).map((key) => ({ request_delete_range: { key: btoa(key) } }));
    await callEtcd(lab, 'txn', { success });
  }
}

async function callEtcd({ etcd }: Lab, method: string, body: object): Promise<unknown> {
  const response = await fetch(`${etcd}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`etcd refused a ${method}: ${await response.text()}`);
  return response.json();
}
