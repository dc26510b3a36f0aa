import type { Field } from '@/lib/k8s/field';
import { rowsOf } from '@/lib/kinds/card-text';
import type { DetailSection } from '@/lib/kinds/definition';
import { containersOf, type Container } from './containers';

/** Each container's effective security context: its own settings, else the pod's, else the platform's defaults. */
export function securitySections(spec: Field): DetailSection[] {
  return containersOf(spec).map((container) => ({
    title: `Security context of ${container.name || 'the container'}`,
    folded: true,
    rows: rowsOf(effectiveContext(container, spec)),
  }));
}

function effectiveContext({ field }: Container, spec: Field): Record<string, string> {
  const own = field.get('securityContext');
  const inherited = (key: string): Field => (own.get(key).exists ? own.get(key) : spec.get('securityContext', key));
  const isPrivileged = own.get('privileged').isTrue;
  const added = own.get('capabilities', 'add').strings;
  const mayEscalate =
    isPrivileged ||
    added.some((name) => name.endsWith('SYS_ADMIN')) ||
    own.get('allowPrivilegeEscalation').value !== false;
  const shared = ['hostNetwork', 'hostPID', 'hostIPC'].filter((key) => spec.get(key).isTrue);
  return {
    User: describeUser(inherited('runAsUser').number, inherited('runAsNonRoot').isTrue),
    Group: String(inherited('runAsGroup').number ?? "the image's"),
    Privileged: isPrivileged ? 'yes' : 'no',
    'Privilege escalation': mayEscalate ? 'allowed' : 'blocked',
    'Root filesystem': own.get('readOnlyRootFilesystem').isTrue ? 'read-only' : 'writable',
    Capabilities: isPrivileged ? 'all' : describeCapabilities(added, own.get('capabilities', 'drop').strings),
    Seccomp: isPrivileged ? 'Unconfined' : (inherited('seccompProfile').get('type').string ?? "the node's default"),
    'Host namespaces': shared.join(', ') || 'none',
  };
}

function describeUser(user: number | undefined, mustNotBeRoot: boolean): string {
  if (user === undefined) return mustNotBeRoot ? "the image's, never root" : "the image's, which may be root";
  return user === 0 ? '0 (root)' : String(user);
}

function describeCapabilities(added: string[], dropped: string[]): string {
  if (dropped.some((name) => name.toUpperCase() === 'ALL')) return added.join(', ') || 'none';
  return ["the runtime's defaults", ...added.map((name) => `+${name}`), ...dropped.map((name) => `−${name}`)].join(' ');
}
