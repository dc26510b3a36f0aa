import type { Field } from '@/lib/k8s/field';
import { POD } from '@/lib/k8s/kind-keys';
import { formatSelector } from '@/lib/k8s/selector';
import type { LocalFinding, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import { protocolOf } from '@/lib/kinds/protocol';
import { selectorOf } from '@/lib/kinds/targets';
import { listPorts } from './backend-ports';
import { backingOf } from './service-backing';

type Target = NonNullable<Facts['targetPorts']>[number];

export function checkService(service: Summary, ctx: RuleContext): LocalFinding[] {
  const target = selectorOf(service);
  if (target === undefined || service.health.state === 'terminating') return [];
  const backing = backingOf(service, target, ctx);
  if (backing.by === 'nothing') {
    const selector = formatSelector(target.selector);
    const message = `Service ${service.name} selects nothing: no running pod and no workload has the labels ${selector}`;
    const severity = service.owners.length > 0 ? 'info' : 'warning';
    return [{ rule: 'selects-nothing', severity, message, field: target.field }];
  }
  if (!ctx.covers(POD, service.namespace)) return [];
  if (backing.by === 'pods') return checkTargetPorts(service, backing.pods, ctx);
  return backing.by === 'workloads' ? checkTargetPorts(service, backing.workloads, ctx) : [];
}

export function checkTargetPorts(service: Summary, backends: Summary[], ctx: RuleContext): LocalFinding[] {
  const declared = backends.flatMap(({ facts }) => facts.ports ?? []);
  // A name is looked up among the ports of its own protocol only.
  const isDeclared = (target: Target): boolean =>
    declared.some(
      ({ port, name, protocol }) => port === target.port || (name === target.port && protocol === target.protocol),
    );
  const targets = service.facts.targetPorts ?? [];
  const [sample] = backends;
  if (sample === undefined || targets.every(isDeclared)) return [];

  const spec = ctx.body(service.id).get('spec');
  const has = listPorts(declared);
  const severityOf = (target: number | string): LocalFinding['severity'] | undefined => {
    if (typeof target === 'string') return 'warning';
    // A headless Service forwards nothing, and its ports are often placeholders.
    if (declared.length === 0 || spec.get('clusterIP').string === 'None') return undefined;
    return undeclaredPortSeverity(target, ctx.body(sample.id).get('spec'), targets.some(isDeclared));
  };
  return spec
    .get('ports')
    .items('port', 'protocol')
    .flatMap((port) => {
      const target = targetOf(port);
      const severity = target === undefined || isDeclared(target) ? undefined : severityOf(target.port);
      if (target === undefined || severity === undefined) return [];
      const other = declared.find(({ name }) => name === target.port)?.protocol;
      const lack = other
        ? ` over ${target.protocol}, but its pods declare that port for ${other}`
        : `, which none of its pods declares${has && `; they have ${has}`}`;
      const message = `Service ${service.name} targets port ${target.port}${lack}`;
      return [{ rule: 'missing-port', severity, message, field: targetPortOf(port).path, related: [sample.id] }];
    });
}

/**
 * A container may listen on a port that it does not declare. So a number is worth a warning only when every container
 * declares its ports, nothing in the spec mentions this one, and no port of the Service reaches a declared one.
 */
function undeclaredPortSeverity(port: number, spec: Field, reachesAnother: boolean): 'warning' | 'info' | undefined {
  const podSpec = spec.get('template').exists ? spec.get('template', 'spec') : spec;
  const containers = podSpec.itemsAt('containers');
  if (containers.length === 0 || containers.some((container) => container.itemsAt('ports').length === 0)) {
    return undefined;
  }
  const mentions = containers.flatMap((container) =>
    ['command', 'args', 'env', 'readinessProbe', 'livenessProbe', 'startupProbe'].map(
      (key) => container.get(key).value,
    ),
  );
  if (JSON.stringify(mentions).split(/\D+/).includes(String(port))) return undefined;
  return reachesAnother ? 'info' : 'warning';
}

export function targetOf(servicePort: Field): Target | undefined {
  const port = targetPortOf(servicePort).intOrString;
  return port === undefined ? undefined : { port, protocol: protocolOf(servicePort) };
}

/** Without a target port of its own, a port forwards to the same number. */
export function targetPortOf(port: Field): Field {
  return port.get('targetPort').intOrString ? port.get('targetPort') : port.get('port');
}
