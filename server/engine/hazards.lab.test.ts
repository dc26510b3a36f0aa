import { expect, it, onTestFinished } from 'vitest';
import { sharedLab } from '@/lab/testing/shared-lab';
import { hazards } from '@/lib/analysis/hazards';
import { findingsBy } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import { EVERYTHING } from '@/lib/k8s/scope';
import { createEngine } from '@/server/cli/source-options';

const RULES = hazards.rules?.map(({ id }) => id) ?? [];
/** Past every grace period, so that the test need not wait them out. */
const AHEAD_MS = 31_000;

const deployment = (name: string, env: string) => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name}, namespace: shop }
spec:
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec: { containers: [{ name: app, image: registry.example.com/${name}:1, env: [${env}] }] }`;

const OBJECTS = [
  '{ apiVersion: v1, kind: Namespace, metadata: { name: shop } }',
  '{ apiVersion: v1, kind: ConfigMap, metadata: { name: web-config, namespace: shop }, data: { url: old } }',
  deployment('web', '{ name: URL, valueFrom: { configMapKeyRef: { name: web-config, key: url } } }'),
  deployment('cart', '{ name: CACHE_URL, value: "redis://cache:6379" }'),
  deployment('cache', ''),
  '{ apiVersion: v1, kind: Service, metadata: { name: cache, namespace: shop }, spec: { selector: { app: cache }, ports: [{ port: 6379 }] } }',
  '{ apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: { name: web, namespace: shop }, spec: { selector: { matchLabels: { app: web } }, maxUnavailable: 1 } }',
].join('\n---\n');

it('is quiet about an installation, and sees hazards arise and clear', async () => {
  const lab = await sharedLab('cluster');
  const engine = (await createEngine({ kubeconfig: lab.kubeconfig }))?.start();
  if (engine === undefined) throw new Error('The lab has no kubeconfig.');
  onTestFinished(() => engine.stop());
  await expect.poll(() => engine.isReady).toBe(true);
  await lab.apply(OBJECTS);
  await lab.kubectl(['-n', 'shop', 'wait', '--for=condition=Available', 'deployment', '--all']);
  const reader = new GraphReader(engine.read(EVERYTHING).topology.graph);
  const found = () =>
    findingsBy(reader.read(EVERYTHING, Date.now() + AHEAD_MS), 'object')
      .flatMap(({ rule, severity, message }) => (RULES.includes(rule) ? `${severity}: ${message}` : []))
      .sort();
  const patch = (object: string, change: object) =>
    lab.kubectl(['-n', 'shop', 'patch', object, '--type=merge', '-p', JSON.stringify(change)]);
  await expect.poll(found).toEqual([]);

  await patch('configmap/web-config', { data: { url: 'new' } });
  await patch('pdb/web', { spec: { maxUnavailable: 0 } });
  await patch('deployment/cache', { spec: { replicas: 0 } });
  await expect
    .poll(found)
    .toEqual([
      'warning: Deployment cart cannot call Service cache: Deployment cache is scaled to zero',
      expect.stringContaining('warning: Deployment web still runs on an old ConfigMap web-config: key url changed'),
      'warning: PodDisruptionBudget web can never allow an eviction: its maxUnavailable is 0',
    ]);

  await lab.kubectl(['-n', 'shop', 'rollout', 'restart', 'deployment/web']);
  await patch('pdb/web', { spec: { maxUnavailable: 1 } });
  await patch('deployment/cache', { spec: { replicas: 1 } });
  await lab.kubectl(['-n', 'shop', 'rollout', 'status', 'deployment/web']);
  await expect.poll(found).toEqual([]);
});
