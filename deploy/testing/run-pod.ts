import { mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { V1ConfigMap, V1Pod, V1Secret } from '@kubernetes/client-node';
import { startDashboard } from '@/e2e/support/dashboard';
import { ApiClient } from '@/lab/api/client';
import type { Lab } from '@/lab/lab';

export type RunningPod = Awaited<ReturnType<typeof runPod>>;

/**
 * Does for a release's pod what a kubelet would, outside a container. Its arguments and environment are its own, but for
 * the address, the ports and the mount paths, which are moved to loopback and into the lab's folder.
 */
export async function runPod(lab: Lab, namespace: string, release: string) {
  const kubectl = (...args: string[]) => lab.kubectl(['-n', namespace, ...args]);
  const get = async <T>(...args: string[]) => JSON.parse(await kubectl('get', ...args, '-o=json')) as T;
  const findPod = async () => {
    const { items } = await get<{ items: V1Pod[] }>('pods', `-l=app.kubernetes.io/instance=${release}`);
    return items.find(({ metadata }) => !metadata!.deletionTimestamp)!;
  };
  const pod = await findPod();
  const { args = [], env = [], volumeMounts = [] } = pod.spec!.containers[0]!;

  const root = mkdtempSync(join(lab.folder, 'pod-'));
  for (const { name, mountPath } of volumeMounts) {
    mkdirSync(join(root, mountPath), { recursive: true });
    const { configMap, secret } = pod.spec!.volumes!.find((volume) => volume.name === name)!;
    const { data } = configMap
      ? await get<V1ConfigMap>('configmap', configMap.name!)
      : secret
        ? await get<V1Secret>('secret', secret.secretName!)
        : { data: {} };
    for (const [file, text] of Object.entries(data!))
      writeFileSync(join(root, mountPath, file), text, secret ? 'base64' : 'utf8');
  }

  const account = join(root, 'var/run/secrets/kubernetes.io/serviceaccount');
  const authority = (await get<V1ConfigMap>('configmap', 'kube-root-ca.crt')).data!['ca.crt']!;
  writeFileSync(join(account, 'ca.crt'), authority);
  writeFileSync(join(account, 'namespace'), namespace);
  /** Issues a token that lasts as long as the release's present pod, and swaps it in. */
  const rotateToken = async () => {
    const bound = ['--bound-object-kind=Pod', `--bound-object-name=${(await findPod()).metadata!.name}`];
    writeFileSync(join(account, 'next'), await kubectl('create', 'token', pod.spec!.serviceAccountName!, ...bound));
    renameSync(join(account, 'next'), join(account, 'token'));
  };
  await rotateToken();

  const { hostname, port } = new URL(lab.server);
  const variables: Record<string, string> = {
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
    DRIFTMAP_SERVICE_ACCOUNT_DIR: account,
    TMPDIR: join(root, 'tmp'),
  };
  for (const { name, value, valueFrom } of env) {
    const from = valueFrom?.secretKeyRef;
    const plain = valueFrom?.fieldRef?.fieldPath === 'status.podIP' ? '127.0.0.1' : value?.replace(/^\//, `${root}/`);
    variables[name] = from ? atob((await get<V1Secret>('secret', from.name!)).data![from.key]!) : plain!;
  }
  const moved = args
    .filter((arg) => !arg.startsWith('--port='))
    .map((arg) => arg.replace(/^--host=.*/, '--host=127.0.0.1').replace(/^(--\w+-port)=.*/, '$1=0'))
    .map((arg) => arg.replace('=/', `=${root}/`));
  return {
    pod,
    variables,
    findPod,
    rotateToken,
    dashboard: await startDashboard(moved, { env: variables }),
    /** A client with the token of this moment. The caller closes it. */
    connect: () =>
      new ApiClient(lab.server, readFileSync(join(account, 'token'), 'utf8').trim(), Buffer.from(authority)),
  };
}
