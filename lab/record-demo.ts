import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { Engine } from '@/server/engine/engine';
import { record } from '@/server/history/recording/recorder';
import { openCluster } from '@/server/sources/cluster/cluster-source';
import { DEMO_PAST_MS, DEMO_PATH } from '@/server/sources/recording/demo';
import { traceOfMachine, withoutHostName } from './demo/anonymity';
import { installExtras } from './demo/extras';
import { IMAGES, installReleases, upgradeReviews, type Staging } from './demo/releases';
import { startLab, type Lab } from './lab';
import { waitUntil } from './wait';
import { startFight } from './writers/writers';

const LARGEST_DEMO_BYTES = 400_000;

/** Its ConfigMap is never made, so that its pods cannot start. */
const BROKEN_REFERENCE = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recommendations
  namespace: shop
  labels: { app: recommendations, app.kubernetes.io/part-of: shop }
spec:
  replicas: 2
  selector:
    matchLabels: { app: recommendations }
  template:
    metadata:
      labels: { app: recommendations, app.kubernetes.io/part-of: shop }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 10001 }
      containers:
        - name: recommendations
          image: ${IMAGES}/recommendations:0.4.0
          env:
            - { name: CATALOG_URL, value: 'http://catalog.shop.svc.cluster.local' }
          envFrom:
            - configMapRef: { name: recommendations-config }
`;

type Act = (lab: Lab, staging: Staging) => Promise<unknown>;

function byHand(command: string): Act {
  return (lab) => lab.kubectl(['--namespace=shop', ...command.split(' ')]);
}

/** Applies the manifest with another image, as a pipeline does, so that a release is no drift. */
function release(name: string, tag: string, spec: JsonObject = {}): Act {
  return async (lab) => {
    const applied = await lab.kubectl(['apply', 'view-last-applied', '-n', 'shop', `deployment/${name}`, '-o', 'json']);
    const manifest = JSON.parse(applied.replace(new RegExp(`(${IMAGES}/${name}):[^"]+`), `$1:${tag}`)) as JsonObject;
    return lab.apply(JSON.stringify({ ...manifest, spec: { ...(manifest.spec as JsonObject), ...spec } }));
  };
}

/** Applied, so that it is no drift. The pods of catalog read it only as they start, and nobody restarts them. */
async function changePageSize(lab: Lab): Promise<unknown> {
  const applied = await lab.kubectl(['apply', 'view-last-applied', '-n', 'shop', 'configmap/catalog-config']);
  return lab.apply(applied.replace('"24"', '"48"'));
}

const OPENING = DEMO_PAST_MS / 1000;
const FIGHT_BEGINS = 70;
const FLIP_MS = 8000;
const LAST_SECOND = OPENING + 80;
/** Only payments is mended. The demo comes to rest on the other problems, so the first on the overview stays there. */
const STORY: [second: number, act: Act][] = [
  [8, release('catalog', '1.10.0')],
  [30, byHand('create job sales-report-now --from=cronjob/sales-report')],
  [48, breakOneThing],
  [60, changePageSize],
  [76, (_, staging) => staging({ web: '2.5.0' })],
  [95, byHand('scale deployment/cart --replicas=4')],
  [104, (lab) => upgradeReviews(lab, 'shop', '--set=memoryLimit=128Mi')],
  [OPENING - 28, release('payments', '1.7.0-broken')],
  // Slowed down, so that it is under way when the demo opens.
  [OPENING - 6, release('web', '2.5.0', { minReadySeconds: 10 })],
  [OPENING + 40, release('payments', '1.7.1')],
  [OPENING + 58, byHand('delete pod --selector=app=cache --wait=false')],
];

function flags(manager: string, checkout: string): { manager: string; object: KubeObject } {
  const metadata = { name: 'feature-flags', namespace: 'shop' };
  return { manager, object: { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { checkout } } };
}

async function breakOneThing(lab: Lab): Promise<void> {
  await lab.apply(BROKEN_REFERENCE);
  await waitUntil('the pods of recommendations to fail', async () => {
    const pods = await lab.kubectl(['get', 'pods', '--namespace=shop', '--selector=app=recommendations']);
    return pods.match(/CreateContainerConfigError/g)?.length === 2;
  });
}

async function tellStory(lab: Lab, staging: Staging): Promise<void> {
  const start = Date.now();
  const until = (second: number): Promise<void> => sleep(Math.max(0, start + second * 1000 - Date.now()));
  const sides = [flags('gitops', 'classic'), flags('flag-operator', 'one-click')] as const;
  const fight = until(FIGHT_BEGINS).then(() => startFight(lab, sides, FLIP_MS));
  for (const [second, act] of STORY) {
    await until(second);
    console.error(`${second}s of ${LAST_SECOND}s`);
    await act(lab, staging);
  }
  await until(LAST_SECOND);
  await (await fight).stop();
}

async function recordStory(lab: Lab, staging: Staging): Promise<Buffer> {
  const cluster = await openCluster({ kubeconfig: lab.kubeconfig, namespaces: [] });
  if (!cluster) throw new Error('The lab has no kubeconfig.');
  const draft = join(lab.folder, 'demo.driftmap');
  const stop = new AbortController();
  let isReady = false;
  const recording = record(new Engine(withoutHostName(cluster)), draft, {
    signal: stop.signal,
    onReady: () => (isReady = true),
  });
  const story = waitUntil('the first sync', () => isReady).then(() => tellStory(lab, staging));
  await Promise.all([recording, story.finally(() => stop.abort())]);
  return readFile(draft);
}

function checkFitToPublish(recording: Buffer, lab: Lab): void {
  if (recording.length > LARGEST_DEMO_BYTES) throw new Error(`The recording is too big: ${recording.length} bytes.`);
  const found = traceOfMachine(gunzipSync(recording).toString(), lab);
  if (found !== undefined) throw new Error(`The recording tells of this machine: ${found}`);
}

const lab = await startLab({ shop: true });
try {
  const staging = await installReleases(lab);
  await installExtras(lab);
  const recording = await recordStory(lab, staging);
  checkFitToPublish(recording, lab);
  await mkdir(dirname(DEMO_PATH), { recursive: true });
  await writeFile(DEMO_PATH, recording);
  console.error(`Wrote ${DEMO_PATH} (${Math.round(recording.length / 1000)} kB).`);
} finally {
  await lab.stop();
}
