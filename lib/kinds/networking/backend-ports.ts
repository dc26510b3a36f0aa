import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { SERVICE } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import type { LocalFinding, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';

/** "http (80) and 8443", for a finding that says which ports there are. */
export function listPorts(ports: NonNullable<Facts['ports']>): string {
  return listed(unique(ports.map(({ name, port }) => (name ? `${name} (${port})` : String(port)))), 5);
}

/** The finding when something names a port, by number or by name, that its Service does not have. */
export function checkBackendPort(holder: Summary, backend: ObjectId, port: Field, ctx: RuleContext): LocalFinding[] {
  const wanted = port.intOrString;
  const service = ctx.get(backend);
  const ports = service?.facts.ports ?? [];
  // An ExternalName or headless Service may list no ports and still take any.
  if (wanted === undefined || service?.kindKey !== SERVICE || ports.length === 0) return [];
  if (ports.some((each) => String(each.port) === String(wanted) || each.name === wanted)) return [];
  if (ctx.body(backend).get('spec', 'type').string === 'ExternalName') return [];
  const message = `${nameWithKind(holder.id)} names port ${wanted} of Service ${service.name}, which has only ${listPorts(ports)}`;
  return [{ rule: 'missing-port', severity: 'warning', message, field: port.path, related: [backend] }];
}
