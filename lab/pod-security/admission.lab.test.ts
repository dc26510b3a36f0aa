import { afterAll, beforeAll, expect, it } from 'vitest';
import { ApiError, type ApiClient } from '@/lab/api/client';
import type { Lab } from '@/lab/lab';
import { sharedLab } from '@/lab/testing/shared-lab';
import { connect } from '@/lab/writers/writers';
import { postureFindings } from '@/lib/analysis/posture/posture';
import { unique } from '@/lib/k8s/collections';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { mixedPods, SINGLE_PODS } from './pods';

/** Each control, by the reason that admission gives for it. */
const CONTROLS: [reason: RegExp, control: string][] = [
  [/^hostProcess$/, 'HostProcess'],
  [/^host namespaces$/, 'Host Namespaces'],
  [/^privileged$/, 'Privileged Containers'],
  [/^(non-default|unrestricted) capabilities$/, 'Capabilities'],
  [/^hostPath volumes$/, 'HostPath Volumes'],
  [/^hostPort$/, 'Host Ports'],
  [/^probe or lifecycle host$/, 'Host Probes and Lifecycle Hooks'],
  [/^forbidden AppArmor profiles?$/, 'AppArmor'],
  [/^seLinuxOptions$/, 'SELinux'],
  [/^procMount$/, '/proc Mount Type'],
  [/^seccompProfile$/, 'Seccomp'],
  [/^forbidden sysctls$/, 'Sysctls'],
  [/^restricted volume types$/, 'Volume Types'],
  [/^allowPrivilegeEscalation != false$/, 'Privilege Escalation'],
  [/^runAsNonRoot != true$/, 'Running as Non-root'],
  [/^runAsUser=0$/, 'Running as Non-root User'],
];
const ONLY_AT = {
  baseline: ['HostPath Volumes'],
  restricted: ['Volume Types', 'Privilege Escalation', 'Running as Non-root', 'Running as Non-root User'],
};
/** Each side of every version at which a control changed. */
const PINNED = [7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 99].map((minor) => `v1.${minor}`);
const MIXED = 150;
const AT_ONCE = 25;

let lab: Lab;
let client: ApiClient;
beforeAll(async () => {
  lab = await sharedLab('api-server');
  client = connect(lab);
});
afterAll(() => client.close());

function createNamespace(level: string, version: string, suffix = ''): Promise<KubeObject> {
  const labels = { 'pod-security.kubernetes.io/enforce': level, 'pod-security.kubernetes.io/enforce-version': version };
  const name = `${level}-${version.replace('.', '-')}${suffix}`;
  return client.create('/api/v1/namespaces', { metadata: { name, labels } }, 'test');
}

/** The controls that admission refuses a request for; undefined when the pod is invalid, and never got that far. */
async function refusals(request: Promise<unknown>): Promise<string[] | undefined> {
  try {
    await request;
    return [];
  } catch (error) {
    if (error instanceof ApiError && error.status === 422) return undefined;
    const list = /violates PodSecurity \\"[^"]*": (.*?)","reason"/.exec(String(error))?.[1];
    if (list === undefined) throw error;
    const reasons = list.replace(/ \([^)]*\)/g, '').split(', ');
    return unique(reasons.map((reason) => CONTROLS.find(([pattern]) => pattern.test(reason))?.[1] ?? reason)).sort();
  }
}

/** Driftmap is given the manifests, which the API server has not defaulted. */
function ours(namespace: KubeObject, pods: KubeObject[]): string[][] {
  const findings = postureFindings(clusterOf([namespace, ...pods], { complete: false }).read(), []);
  const controlsOf = (pod: KubeObject) =>
    findings.flatMap(({ object, message }) => (object === idOf(pod) ? /\(([^(]*)\)$/.exec(message)![1]! : []));
  return pods.map((pod) => unique(controlsOf(pod)).sort());
}

async function compare(level: string, version: string, generated: typeof SINGLE_PODS) {
  const namespace = await createNamespace(level, version);
  const place = namespace.metadata.name;
  const pods = generated.map(({ annotations, spec }, index) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace: place, name: `pod-${index}`, annotations },
    spec,
  }));
  const real: (string[] | undefined)[] = [];
  for (let start = 0; start < pods.length; start += AT_ONCE) {
    const dryRun = (pod: object) => refusals(client.create(`/api/v1/namespaces/${place}/pods?dryRun=All`, pod, 'test'));
    real.push(...(await Promise.all(pods.slice(start, start + AT_ONCE).map(dryRun))));
  }
  const disagreements = ours(namespace, pods).flatMap((controls, index) =>
    real[index] && real[index].join() !== controls.join()
      ? { pod: JSON.stringify(pods[index]), controls, real: real[index] }
      : [],
  );
  expect(disagreements).toEqual([]);
  expect(generated.filter((pod, index) => SINGLE_PODS.includes(pod) && !real[index])).toEqual([]);
  return real.filter((controls) => controls !== undefined);
}

it.each(['baseline', 'restricted'] as const)(
  'agrees with admission on which controls of %s each pod violates',
  async (level) => {
    const real = await compare(level, 'latest', [...SINGLE_PODS, ...mixedPods(MIXED, 7)]);
    const elsewhere = ONLY_AT[level === 'baseline' ? 'restricted' : 'baseline'];
    const controls = CONTROLS.map(([, control]) => control).filter((control) => !elsewhere.includes(control));
    expect(unique(real.flat()).sort()).toEqual(controls.sort());
    expect(real.length).toBeGreaterThan(SINGLE_PODS.length + MIXED / 2);
    expect(real).toContainEqual([]);
  },
);

it.each(PINNED)('agrees at the version %s', async (version) => {
  await compare('restricted', version, SINGLE_PODS);
  if (version === 'v1.18' || version === 'v1.19') await compare('baseline', version, SINGLE_PODS);
});

it('agrees on an ephemeral container', async () => {
  const namespace = await createNamespace('restricted', 'latest', '-debug');
  const path = `/api/v1/namespaces/${namespace.metadata.name}/pods`;
  const { spec } = SINGLE_PODS[0]!;
  const pod = await client.create<KubeObject>(path, { metadata: { name: 'web' }, spec }, 'test');
  const ephemeralContainers = [
    { name: 'debug', image: 'example', securityContext: { privileged: true, runAsUser: 0 } },
  ];
  const real = await refusals(
    client.merge(`${path}/web/ephemeralcontainers?dryRun=All`, { spec: { ephemeralContainers } }, 'test'),
  );
  expect(real).toContain('Privileged Containers');
  expect(ours(namespace, [{ ...pod, spec: { ...spec, ephemeralContainers } }])).toEqual([real]);
});
