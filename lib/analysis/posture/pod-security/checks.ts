// The controls of the Pod Security Standards. Each check gives the fields of one pod that break it.
import type { Field } from '@/lib/k8s/field';
import { own } from '@/lib/k8s/json';
import { containersOf } from '@/lib/kinds/workloads/template/containers';

/** `minor` is the Kubernetes 1.x whose standard applies. */
export type Subject = { spec: Field; annotations: Field; containers: Field[]; minor: number };
/** `must` completes "it …": "must be false". */
type Breach = { field: Field; must: string };
export type Check = { control: string; breaches(subject: Subject): Breach[] };

const DEFAULT_CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP'],
  ...['SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];
const SAFE_VOLUMES = [
  ...['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected'],
  'secret',
];
const CONFINING_PROFILES = ['RuntimeDefault', 'Localhost'];
const BE_CONFINED = 'must be RuntimeDefault or Localhost';

/** These two tables give the Kubernetes minor version from which each value is allowed. */
const SELINUX_TYPES = { container_t: 0, container_init_t: 0, container_kvm_t: 0, container_engine_t: 31 };
const SAFE_SYSCTLS = {
  'kernel.shm_rmid_forced': 0,
  'net.ipv4.ip_local_port_range': 0,
  'net.ipv4.ip_unprivileged_port_start': 0,
  'net.ipv4.ping_group_range': 0,
  'net.ipv4.tcp_syncookies': 0,
  'net.ipv4.ip_local_reserved_ports': 27,
  'net.ipv4.tcp_fin_timeout': 29,
  'net.ipv4.tcp_keepalive_intvl': 29,
  'net.ipv4.tcp_keepalive_probes': 29,
  'net.ipv4.tcp_keepalive_time': 29,
  'net.ipv4.tcp_rmem': 32,
  'net.ipv4.tcp_wmem': 32,
  'net.ipv4.tcp_notsent_lowat': 37,
  'net.ipv4.tcp_slow_start_after_idle': 37,
};

export function subjectOf(pod: Field, minor: number): Subject {
  const spec = pod.get('spec');
  const containers = containersOf(spec).map(({ field }) => field);
  return { spec, annotations: pod.get('metadata', 'annotations'), containers, minor };
}

function breaches(fields: Field[], isBad: (field: Field) => boolean, must: string): Breach[] {
  return fields.filter(isBad).map((field) => ({ field, must }));
}

/** A setting in each container's security context. */
function ofContainers({ containers }: Subject, ...path: string[]): Field[] {
  return containers.map((container) => container.get('securityContext', ...path));
}

/** A setting in the pod's security context, followed by the same setting in each container's. */
function ofAll(subject: Subject, ...path: string[]): Field[] {
  return [subject.spec.get('securityContext', ...path), ...ofContainers(subject, ...path)];
}

/**
 * Checks a setting that every container must have or inherit. If some container lacks it, the pod's field is reported.
 */
function required(subject: Subject, path: string[], isGood: (field: Field) => boolean, must: string): Breach[] {
  const wrong = breaches(ofAll(subject, ...path), (field) => field.exists && !isGood(field), must);
  const inherited = subject.spec.get('securityContext', ...path);
  if (inherited.exists || ofContainers(subject, ...path).every(({ exists }) => exists)) return wrong;
  return [{ field: inherited, must: `${must}, here or in each container` }, ...wrong];
}

const isTrue = (field: Field): boolean => field.isTrue;
const isSet = (field: Field): boolean => field.string !== undefined;
const isOutside =
  (allowed: readonly string[]) =>
  ({ string }: Field): boolean =>
    string !== undefined && !allowed.includes(string);
const isUnsafeAt =
  (minor: number, allowedFrom: Record<string, number>) =>
  ({ string }: Field): boolean =>
    string !== undefined && minor < (own(allowedFrom, string) ?? Infinity);

const isWindows = ({ spec, minor }: Subject): boolean => minor >= 25 && spec.get('os', 'name').string === 'windows';
const hasUserNamespace = ({ spec, minor }: Subject): boolean => minor >= 35 && spec.get('hostUsers').value === false;

function addedBeyond(subject: Subject, allowed: readonly string[]): Breach[] {
  return ofContainers(subject, 'capabilities', 'add').flatMap((field) => {
    const beyond = field.strings.filter((name) => !allowed.includes(name));
    return beyond.length > 0 ? { field, must: `must not have ${beyond.join(', ')}` } : [];
  });
}

function hostPorts({ spec, containers }: Subject): Breach[] {
  const ports = containers.flatMap((container) => container.get('ports').items('containerPort'));
  return ports.flatMap((port) => {
    const field = port.get('hostPort');
    if (field.number) return { field, must: 'must be unset' };
    // With `hostNetwork`, the API server defaults `hostPort` on a pod, but not in a template.
    return spec.get('hostNetwork').isTrue ? { field, must: 'becomes the container port on the host network' } : [];
  });
}

function probeHosts({ containers, minor }: Subject): Breach[] {
  const handlers = (minor < 34 ? [] : containers).flatMap((container) => [
    ...['livenessProbe', 'readinessProbe', 'startupProbe'].map((key) => container.get(key)),
    ...['postStart', 'preStop'].map((key) => container.get('lifecycle', key)),
  ]);
  const hosts = handlers.flatMap((handler) => [handler.get('httpGet', 'host'), handler.get('tcpSocket', 'host')]);
  return breaches(hosts, isSet, 'must be unset');
}

/** Checks the legacy annotations that named profiles before the security context had fields for them. */
function annotatedProfiles(fields: Field[], defaults: readonly string[]): Breach[] {
  const isBad = (field: Field): boolean => isOutside(defaults)(field) && !field.string?.startsWith('localhost/');
  return breaches(fields, isBad, 'must be runtime/default or a localhost/ profile');
}

function appArmor(subject: Subject): Breach[] {
  const { annotations } = subject;
  const keys = annotations.keys.filter((key) => key.startsWith('container.apparmor.security.beta.kubernetes.io/'));
  return [
    ...breaches(ofAll(subject, 'appArmorProfile', 'type'), isOutside(CONFINING_PROFILES), BE_CONFINED),
    ...annotatedProfiles(
      keys.map((key) => annotations.get(key)),
      ['runtime/default'],
    ),
  ];
}

function seLinux(subject: Subject): Breach[] {
  return ofAll(subject, 'seLinuxOptions').flatMap((options) => [
    ...breaches([options.get('type')], isUnsafeAt(subject.minor, SELINUX_TYPES), 'must be a container type'),
    ...breaches([options.get('user'), options.get('role')], isSet, 'must be unset'),
  ]);
}

function procMount(subject: Subject): Breach[] {
  return breaches(ofContainers(subject, 'procMount'), isOutside(['Default']), 'must be Default');
}

function unconfinedSeccomp(subject: Subject): Breach[] {
  const { annotations, containers, minor } = subject;
  if (minor >= 19)
    return breaches(ofAll(subject, 'seccompProfile', 'type'), isOutside(CONFINING_PROFILES), BE_CONFINED);
  const prefix = 'seccomp.security.alpha.kubernetes.io';
  const keys = [`${prefix}/pod`, ...containers.map((each) => `container.${prefix}/${each.get('name').string ?? ''}`)];
  return annotatedProfiles(
    keys.map((key) => annotations.get(key)),
    ['runtime/default', 'docker/default'],
  );
}

function sysctls({ spec, minor }: Subject): Breach[] {
  const items = spec.get('securityContext', 'sysctls').items('name');
  const names = items.map((item) => item.get('name'));
  return breaches(names, isUnsafeAt(minor, SAFE_SYSCTLS), 'must be one of the safe sysctls');
}

function volumeSources({ spec }: Subject, isBad: (source: string) => boolean): Breach[] {
  const volumes = spec.get('volumes').items('name');
  const sources = volumes.flatMap((volume) => volume.keys.filter(isBad).map((key) => volume.get(key)));
  return breaches(sources, ({ exists }) => exists, 'must be another type of volume');
}

/** The baseline controls that the restricted level inherits unchanged. */
const SHARED: Record<string, Check['breaches']> = {
  HostProcess: (subject) => breaches(ofAll(subject, 'windowsOptions', 'hostProcess'), isTrue, 'must be false'),
  'Host Namespaces': ({ spec }) =>
    breaches([spec.get('hostNetwork'), spec.get('hostPID'), spec.get('hostIPC')], isTrue, 'must be false'),
  'Privileged Containers': (subject) => breaches(ofContainers(subject, 'privileged'), isTrue, 'must be false'),
  'Host Ports': hostPorts,
  'Host Probes and Lifecycle Hooks': probeHosts,
  AppArmor: appArmor,
  SELinux: seLinux,
  Sysctls: sysctls,
};

const BASELINE: typeof SHARED = {
  ...SHARED,
  Capabilities: (subject) => addedBeyond(subject, DEFAULT_CAPABILITIES),
  'HostPath Volumes': (subject) => volumeSources(subject, (source) => source === 'hostPath'),
  '/proc Mount Type': (subject) => (hasUserNamespace(subject) ? [] : procMount(subject)),
  Seccomp: unconfinedSeccomp,
};

const RESTRICTED: typeof SHARED = {
  ...SHARED,
  Capabilities: (subject) => {
    if (subject.minor < 22) return addedBeyond(subject, DEFAULT_CAPABILITIES);
    if (isWindows(subject)) return [];
    const dropped = ofContainers(subject, 'capabilities', 'drop');
    return [
      ...breaches(dropped, ({ strings }) => !strings.includes('ALL'), 'must have ALL'),
      ...addedBeyond(subject, ['NET_BIND_SERVICE']),
    ];
  },
  'Volume Types': (subject) => volumeSources(subject, (key) => key !== 'name' && !SAFE_VOLUMES.includes(key)),
  '/proc Mount Type': procMount,
  Seccomp: (subject) => {
    if (subject.minor < 19) return unconfinedSeccomp(subject);
    const isConfining = ({ string = '' }: Field): boolean => CONFINING_PROFILES.includes(string);
    return isWindows(subject) ? [] : required(subject, ['seccompProfile', 'type'], isConfining, BE_CONFINED);
  },
  'Privilege Escalation': (subject) =>
    subject.minor < 8 || isWindows(subject)
      ? []
      : breaches(ofContainers(subject, 'allowPrivilegeEscalation'), ({ value }) => value !== false, 'must be false'),
  'Running as Non-root': (subject) =>
    hasUserNamespace(subject) ? [] : required(subject, ['runAsNonRoot'], isTrue, 'must be true'),
  'Running as Non-root User': (subject) =>
    subject.minor < 23 || hasUserNamespace(subject)
      ? []
      : breaches(ofAll(subject, 'runAsUser'), ({ value }) => value === 0, 'must not be 0'),
};

const checksOf = (table: typeof SHARED): Check[] =>
  Object.entries(table).map(([control, breaches]) => ({ control, breaches }));

export const CHECKS = { privileged: [], baseline: checksOf(BASELINE), restricted: checksOf(RESTRICTED) };
