import { afterAll, beforeAll, describe, type ExpectStatic, it } from 'vitest';
import type { Container, Pod } from '@/lab/api/objects';
import { NODE_GRACE_SECONDS } from '@/lab/control-plane/flags';
import { type Lab, startLab } from '@/lab/lab';
import { findings } from '@/lib/analysis/incidents/findings';
import { CATEGORIES } from '@/lib/k8s/vocabulary';
import { readOnce } from '@/server/cli/read-once';

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ shop: true });
});
afterAll(() => lab.stop());

const kubectl = (command: string) => lab.kubectl(command.split(' '));
const field = (object: string, path: string) => lab.kubectl(['get', ...object.split(' '), '-o', `jsonpath={${path}}`]);
/** A pod's READY and STATUS columns, as the API server computes them. */
const row = async (pod: string) => (await kubectl(`get pod ${pod} --no-headers`)).split(/\s+/).slice(1, 3).join(' ');
const events = (name: string) =>
  kubectl(`get events --field-selector involvedObject.name=${name} -o custom-columns=R:.reason,M:.message`);
const apply = (object: object) => lab.apply(JSON.stringify(object));
const fault = (name: string) => ({ 'lab.driftmap/fault': name });
/** Takes the test's own `expect`, since the global one loses track of concurrent tests. */
const until = <T>(expect: ExpectStatic, read: () => Promise<T>) => expect.poll(read, { interval: 700 });

function pod(name: string, container: Partial<Container>, spec: Partial<Pod['spec']> = {}, annotations = {}) {
  const containers = [{ name: 'app', image: 'nginx:1.29', ...container }];
  return apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name, annotations }, spec: { containers, ...spec } });
}

it('brings the shop up healthy, with no warning', async ({ expect }) => {
  const rows = (await kubectl('get pods -A --no-headers')).trim().split('\n');
  expect(rows.filter((line) => !/ (\d)\/\1 +Running +0 /.test(line))).toEqual([
    expect.stringMatching(/migrate.*Completed/),
  ]);
  // Under load the real control plane warns of its own harmless races over a Service's address and endpoints.
  const races = [
    'ClusterIPNotAllocated',
    'FailedToCreateEndpoint',
    'FailedToUpdateEndpoint',
    'FailedToUpdateEndpointSlices',
  ];
  const selector = ['type=Warning', ...races.map((reason) => `reason!=${reason}`)].join();
  expect(await kubectl(`get events -A --field-selector ${selector}`)).toBe('');
  const address = '.status.loadBalancer.ingress[0].ip';
  expect(await field('-n ingress-nginx service/ingress-nginx-controller', address)).toBe('203.0.113.10');
  expect(await field('-n shop ingress/shop', address)).toBe('203.0.113.10');
  await until(expect, () => field('volumeattachments', '.items[*].status.attached')).toBe('true true');
  const managers = await field('-n shop pod/postgres-0', '.metadata.managedFields[?(@.subresource=="status")].manager');
  expect(managers).toContain('kubelet');
});

it('gives the shop objects in all seven categories, and Driftmap nothing to report', async ({ expect }) => {
  const reading = await readOnce({ kubeconfig: lab.kubeconfigFor('driftmap') });
  const categories = reading.topology.everythingIn('shop').map(({ kindKey }) => reading.category(kindKey));
  expect(new Set(categories)).toEqual(new Set(CATEGORIES));
  expect(findings(reading, []).filter(({ severity }) => severity !== 'info')).toEqual([]);
});

describe.concurrent('pods', () => {
  it('wait for a ConfigMap and then its key, unless it is optional', async ({ expect }) => {
    const optional = [{ secretRef: { name: 'absent', optional: true } }];
    const env = [{ name: 'URL', valueFrom: { configMapKeyRef: { name: 'settings', key: 'url' } } }];
    await pod('needs-env', { env, envFrom: optional });
    const message = () => field('pod/needs-env', '.status.containerStatuses[0].state.waiting.message');
    await until(expect, message).toBe('configmap "settings" not found');
    expect(await row('needs-env')).toBe('0/1 CreateContainerConfigError');
    await kubectl('create configmap settings');
    await until(expect, message).toBe("couldn't find key url in ConfigMap default/settings");
    await kubectl('patch configmap settings -p {"data":{"url":"x"}}');
    await until(expect, () => row('needs-env')).toBe('1/1 Running');
  });

  it('wait for a mounted Secret', async ({ expect }) => {
    const volumes = [{ name: 'keys', secret: { secretName: 'keys' } }];
    await pod('needs-file', { volumeMounts: [{ name: 'keys', mountPath: '/keys' }] }, { volumes });
    await until(expect, () => events('needs-file')).toMatch(/FailedMount .*volume "keys" : secret "keys" not found/);
    expect(await row('needs-file')).toBe('0/1 ContainerCreating');
    await kubectl('create secret generic keys');
    await until(expect, () => row('needs-file')).toBe('1/1 Running');
  });

  it('back off from a bad image until it is mended', async ({ expect }) => {
    await pod('bad-image', { image: 'nginx:does-not-exist' });
    await until(expect, () => row('bad-image')).toBe('0/1 ImagePullBackOff');
    expect(await events('bad-image')).toContain('Error: ErrImagePull');
    await expect(kubectl('logs bad-image')).rejects.toThrow('is waiting to start');
    await kubectl('set image pod/bad-image app=nginx:1.29');
    await until(expect, () => row('bad-image')).toBe('1/1 Running');
  });

  it('crash in a loop, and keep the previous log', async ({ expect }) => {
    await pod('crashing', { command: ['sh', '-c', 'echo hello; exit 3'] });
    await until(expect, () => row('crashing')).toBe('0/1 CrashLoopBackOff');
    const { restartCount, lastState } = JSON.parse(await field('pod/crashing', '.status.containerStatuses[0]'));
    expect(restartCount).toBeGreaterThan(0);
    expect(lastState).toMatchObject({ terminated: { exitCode: 3, reason: 'Error' } });
    expect(await kubectl('logs crashing --previous --tail=1')).toBe('level=fatal msg="exiting" code=3\n');
  });

  it('run out of memory, and recover when the fault is taken away', async ({ expect }) => {
    await pod('greedy', {}, {}, fault('oom'));
    await until(expect, () => field('pod/greedy', '.status.containerStatuses[0].lastState.terminated.reason')).toBe(
      'OOMKilled',
    );
    await kubectl('annotate pod greedy lab.driftmap/fault-');
    await until(expect, () => row('greedy')).toBe('1/1 Running');
  });

  it('fail their probes', async ({ expect }) => {
    await pod('unready', { readinessProbe: { httpGet: { path: '/nope', port: 80 } } });
    await pod('hung', {}, {}, fault('liveness'));
    await until(expect, () => events('unready')).toMatch(/Unhealthy +Readiness probe failed: .* 404/);
    expect(await row('unready')).toBe('0/1 Running');
    await until(expect, () => events('hung')).toContain('Container app failed liveness probe, will be restarted');
    await until(expect, () => field('pod/hung', '.status.containerStatuses[0].lastState.terminated.exitCode')).toBe(
      '137',
    );
  });

  it('do not start behind a failing init container', async ({ expect }) => {
    await pod('blocked', {}, { initContainers: [{ name: 'setup', image: 'busybox', command: ['false'] }] });
    await until(expect, () => row('blocked')).toBe('0/1 Init:CrashLoopBackOff');
  });

  it('fail their Job', async ({ expect }) => {
    const spec = { restartPolicy: 'Never', containers: [{ name: 'app', image: 'busybox', command: ['false'] }] };
    const metadata = { name: 'failing' };
    await apply({ apiVersion: 'batch/v1', kind: 'Job', metadata, spec: { backoffLimit: 0, template: { spec } } });
    await until(expect, () => field('job/failing', '.status.conditions[?(@.type=="Failed")].reason')).toBe(
      'BackoffLimitExceeded',
    );
  });

  it('stream their log until they are deleted', async ({ expect }) => {
    await pod('talker', {});
    await until(expect, () => row('talker')).toBe('1/1 Running');
    await expect(kubectl('logs talker --previous')).rejects.toThrow('previous terminated container "app"');
    const followed = kubectl('logs talker -c app --follow --timestamps');
    await until(expect, () => kubectl('logs talker')).toContain('path=');
    await kubectl('delete pod talker');
    const lines = (await followed).trim().split('\n');
    expect(lines[0]).toMatch(/^\d{4}-\S+Z level=info msg="starting app"/);
    expect(lines.at(-1)).toContain('done, exiting');
    expect(new Set(lines).size).toBe(lines.length);
  });
});

describe.concurrent('the rest of the node side', () => {
  it('provisions a volume at once or for its first consumer, and reclaims it', async ({ expect }) => {
    for (const name of ['standard', 'immediate']) {
      const spec = {
        storageClassName: name,
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage: '1Gi' } },
      };
      await apply({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec });
    }
    await until(expect, () => field('pvc immediate standard', '.items[*].status.phase')).toBe('Bound Pending');
    const volume = await field('pvc/immediate', '.spec.volumeName');
    expect(await field(`pv/${volume}`, '.spec.csi.driver')).toBe('disk.csi.lab.example');
    await kubectl('delete pvc immediate');
    await until(expect, () => kubectl('get pv')).not.toContain(volume);
  });

  it('serves metrics that drive a real autoscaler, until they are switched off', async ({ expect }) => {
    expect(await kubectl('top nodes')).toMatch(/node-3 +\d+m/);
    await kubectl('annotate -n shop pods -l app=checkout lab.driftmap/cpu=400m');
    await until(expect, () => kubectl('top pods -n shop -l app=checkout')).toMatch(/checkout\S+ +400m/);
    await until(expect, async () =>
      Number(await field('-n shop deployment/checkout', '.spec.replicas')),
    ).toBeGreaterThan(2);

    await lab.setMetrics(false);
    const reason = () => field('-n shop hpa/checkout', '.status.conditions[?(@.type=="ScalingActive")].reason');
    await until(expect, reason).toBe('FailedGetResourceMetric');
    await lab.setMetrics(true);
    await until(expect, reason).toBe('ValidMetricFound');
  });
});

it('loses only the Node that is told to, even while this thread is held up, and gets it back', async ({ expect }) => {
  await pod('stranded', {}, { nodeName: 'node-2' });
  const ready = (object: string) => field(object, '.status.conditions[?(@.type=="Ready")].status');
  await until(expect, () => ready('pod/stranded')).toBe('True');
  const losing = lab.loseNode('node-2');
  await until(expect, () => field('node/node-2', '.metadata.annotations')).toContain('lost');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, (NODE_GRACE_SECONDS + 3) * 1000);
  await losing;
  await until(expect, () => events('node-2')).toContain('NodeNotReady');
  expect(await events('node-1')).not.toContain('NodeNotReady');
  expect(await ready('node/node-2')).toBe('Unknown');
  expect(await ready('node/node-1')).toBe('True');
  await until(expect, () => ready('pod/stranded')).toBe('False');
  await expect(kubectl('logs stranded')).rejects.toThrow(/proxy error.*connection refused/);
  await lab.restoreNode('node-2');
  await until(expect, () => ready('pod/stranded')).toBe('True');
});

it('carries on after the API server restarts', async ({ expect }) => {
  const container = () => field('-n shop pod/postgres-0', '.status.containerStatuses[0]');
  const before = await container();
  await lab.killApiServer();
  await expect(kubectl('get nodes')).rejects.toThrow('refused');
  await lab.startApiServer();
  await kubectl('scale -n shop deployment/web --replicas=5');
  await until(expect, () => field('-n shop deployment/web', '.status.readyReplicas')).toBe('5');
  expect(await container()).toBe(before);
  // Not `kubectl top`: an API server that asks for the group before it knows the Service hides it for a minute.
  await until(expect, () => kubectl('get --raw /apis/metrics.k8s.io/v1beta1/pods')).toContain('postgres-0');
});
