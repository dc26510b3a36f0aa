// Pods on either side of every control of the Pod Security Standards.
import fc from 'fast-check';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';

/** What is laid over a pod that meets the restricted level. `undefined` takes a field away. */
type Change = { spec?: JsonObject; app?: JsonObject; init?: JsonObject; annotations?: JsonObject };

const context = (securityContext: JsonObject): JsonObject => ({ securityContext });
const inContainers = (fields: JsonObject): Change[] => [{ app: fields }, { init: fields }];
const anywhere = (settings: JsonObject): Change[] => [{ spec: context(settings) }, ...inContainers(context(settings))];
const volume = (source: JsonObject): Change => ({ spec: { volumes: [{ name: 'data', ...source }] } });
const escalating = (settings: JsonObject): JsonObject => context({ ...settings, allowPrivilegeEscalation: undefined });

const LINUX_ONLY = context({ seccompProfile: undefined, capabilities: undefined, allowPrivilegeEscalation: undefined });
const HOST_PROCESS = context({ windowsOptions: { hostProcess: true } });
const PROFILES = [{ type: 'Unconfined' }, { type: 'RuntimeDefault' }, { type: 'Localhost', localhostProfile: 'mine' }];
const ANNOTATED = ['unconfined', 'runtime/default', 'localhost/mine'];
const NO_SECCOMP = context({ seccompProfile: undefined });
const CAPABILITIES = `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP
  SETUID SYS_CHROOT NET_RAW NET_ADMIN SYS_ADMIN CAP_CHOWN chown ALL`.split(/\s+/);
const SYSCTLS = [
  ...['kernel.shm_rmid_forced', 'kernel.msgmax', 'net.core.somaxconn', 'net/ipv4/tcp_syncookies'],
  ...`ip_local_port_range ip_unprivileged_port_start ping_group_range tcp_syncookies ip_local_reserved_ports tcp_rmem
    tcp_wmem tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes tcp_keepalive_time tcp_notsent_lowat
    tcp_slow_start_after_idle`
    .split(/\s+/)
    .map((name) => `net.ipv4.${name}`),
];
const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

const CHANGES: Change[] = [
  {},
  ...['hostNetwork', 'hostPID', 'hostIPC'].flatMap((key) => [{ spec: { [key]: true } }, { spec: { [key]: false } }]),
  { spec: { hostNetwork: true, ...HOST_PROCESS } },
  { spec: { hostNetwork: true }, app: HOST_PROCESS, init: HOST_PROCESS },
  { spec: context({ windowsOptions: { hostProcess: false } }) },
  { spec: { os: { name: 'windows' }, ...NO_SECCOMP }, app: LINUX_ONLY, init: LINUX_ONLY },
  { spec: { os: { name: 'linux' }, ...NO_SECCOMP }, app: LINUX_ONLY, init: LINUX_ONLY },
  ...[true, false].flatMap((privileged) => inContainers(escalating({ privileged }))),
  ...CAPABILITIES.map((name) => ({ app: context({ capabilities: { add: [name] } }) })),
  { init: context({ capabilities: { add: ['SYS_TIME'] } }) },
  ...[[], ['all'], ['NET_RAW', 'ALL']].flatMap((drop) => inContainers(context({ capabilities: { drop } }))),
  ...[0, 8080].flatMap((hostPort) => inContainers({ ports: [{ containerPort: 8080, hostPort }] })),
  { spec: { hostNetwork: true }, app: { ports: [{ containerPort: 8080 }] } },
  ...['httpGet', 'tcpSocket'].flatMap((handler) => [
    { app: { livenessProbe: { [handler]: { port: 80, host: '' } } } },
    ...['livenessProbe', 'readinessProbe', 'startupProbe'].map((probe) => ({
      app: { [probe]: { [handler]: { port: 80, host: 'example.com' } } },
    })),
    ...['postStart', 'preStop'].map((hook) => ({
      app: { lifecycle: { [hook]: { [handler]: { port: 80, host: 'example.com' } } } },
    })),
  ]),
  ...PROFILES.flatMap((profile) => [
    ...anywhere({ appArmorProfile: profile }),
    ...anywhere({ seccompProfile: profile }),
  ]),
  ...ANNOTATED.flatMap((profile): Change[] => [
    { annotations: { 'container.apparmor.security.beta.kubernetes.io/app': profile } },
    { annotations: { 'container.seccomp.security.alpha.kubernetes.io/app': profile } },
    { annotations: { 'seccomp.security.alpha.kubernetes.io/pod': profile }, spec: NO_SECCOMP },
  ]),
  ...['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'].map((type) => ({
    app: context({ seLinuxOptions: { type } }),
  })),
  ...[{ type: 'spc_t' }, { user: 'system_u' }, { role: 'system_r' }, { level: 's0' }].flatMap((seLinuxOptions) =>
    anywhere({ seLinuxOptions }),
  ),
  ...['Default', 'Unmasked'].flatMap((procMount) =>
    inContainers(context({ procMount })).map((change) => ({ ...change, spec: { hostUsers: false } })),
  ),
  ...SYSCTLS.map((name) => ({ spec: context({ sysctls: [{ name, value: '1' }] }) })),
  ...[
    {},
    { hostPath: { path: '/' } },
    { nfs: { server: 'example.com', path: '/' } },
    { gitRepo: { repository: 'example' } },
    { emptyDir: {} },
    { configMap: { name: 'a' } },
    { secret: { secretName: 'a' } },
    { csi: { driver: 'example.com' } },
    { downwardAPI: {} },
    { projected: {} },
    { persistentVolumeClaim: { claimName: 'a' } },
    { ephemeral: { volumeClaimTemplate: { spec: CLAIM } } },
    { image: { reference: 'example' } },
  ].map(volume),
  ...[true, undefined].flatMap((allowPrivilegeEscalation) => inContainers(context({ allowPrivilegeEscalation }))),
  ...anywhere({ runAsNonRoot: false }),
  ...[0, 1000].flatMap((runAsUser) => anywhere({ runAsUser })),
  { spec: { hostUsers: false, ...context({ runAsUser: 0, runAsNonRoot: false }) } },
  // What the pod may leave to its containers, if every one of them sets it.
  ...Object.entries({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } }).flatMap(([key, value]) => {
    const [spec, set] = [context({ [key]: undefined }), context({ [key]: value })];
    return [{ spec }, { spec, app: set }, { spec, app: set, init: set }];
  }),
  {
    spec: context({ runAsNonRoot: false }),
    app: context({ runAsNonRoot: true }),
    init: context({ runAsNonRoot: true }),
  },
];

function overlay(base: JsonObject, change: JsonObject = {}): JsonObject {
  const merged = Object.entries(change).map(([key, value]): [string, Json | undefined] => {
    const old = base[key];
    return [key, isRecord(old) && isRecord(value) ? overlay(old, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

function podWith(changes: readonly Change[]): { annotations: JsonObject; spec: JsonObject } {
  const part = (key: keyof Change, base: JsonObject): JsonObject =>
    changes.reduce((sum, change) => overlay(sum, change[key]), base);
  const container = (name: 'app' | 'init'): JsonObject =>
    part(name, {
      name,
      image: 'example',
      ...context({ allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } }),
    });
  const spec = part('spec', context({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } }));
  return {
    annotations: part('annotations', {}),
    spec: { ...spec, initContainers: [container('init')], containers: [container('app')] },
  };
}

/** One for each change. All are valid. */
export const SINGLE_PODS = CHANGES.map((change) => podWith([change]));

/** Several changes in each, which may contradict each other and so make a pod invalid. */
export function mixedPods(count: number, seed: number): typeof SINGLE_PODS {
  const mix = fc.array(fc.constantFrom(...CHANGES), { minLength: 2, maxLength: 6 });
  return fc.sample(fc.noBias(mix), { numRuns: count, seed }).map(podWith);
}
