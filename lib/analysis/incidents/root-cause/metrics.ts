import { nameWithKind, parseId } from '@/lib/k8s/identity';
import { API_SERVICE, SERVICE } from '@/lib/k8s/kind-keys';
import { namedIds } from '@/lib/kinds/targets';
import { endAt, leadTo, passTo, type Subject, type Trace } from './trace';
import { does, quoting, WHICH } from './wording';

/** An autoscaler that gets no metrics. */
export function traceMetrics(subject: Subject): Trace {
  const { summary, db, health } = subject;
  const { detail = '' } = health;
  const [target] = summary.references.flatMap((each) => (each.type === 'scales' ? db.topology.targets(each) : []));
  const key = `metrics ${summary.id}`;

  const [, resource, container] = /missing request for (\S+)(?: in container (\S+))?/.exec(detail) ?? [];
  if (resource !== undefined) {
    const holder = `${container === undefined ? 'a container' : `container ${container}`} of ${target ? nameWithKind(target.id) : 'its target'}`;
    return endAt(summary, key, () => `${holder} has no ${resource} request to measure its use against`, target?.id);
  }
  // Pods that are not ready have no metrics.
  const isTargetDown =
    target && /did not receive metrics|no metrics returned/.test(detail) && subject.isTroubled(target.id);
  const next = isTargetDown ? subject.trace(target.id) : undefined;
  if (next) return passTo([summary.id], next);
  const why = quoting(detail.replace(/^the HPA was unable to compute the replica count: /, ''), health.reason);
  return traceMetricsApi(subject) ?? endAt(summary, key, (who) => `${does(who, 'get')} no metrics${why}`);
}

function traceMetricsApi(subject: Subject): Trace | undefined {
  const { summary, db, health } = subject;
  const type = /from (resource|custom|external) metrics API/.exec(health.detail ?? '')?.[1];
  if (type === undefined) return undefined;
  const group = `${type === 'resource' ? '' : `${type}.`}metrics.k8s.io`;
  const apis = namedIds(summary, API_SERVICE).filter((id) => parseId(id).name.replace(/^[^.]+\./, '') === group);
  if (apis.length > 0 && apis.every((id) => db.presence(id) === 'missing')) {
    return endAt(summary, `unserved ${group}`, () => `nothing serves the metrics API ${group}`);
  }
  const broken = apis.find((id) => db.topology.get(id)?.health.state === 'degraded');
  const next = broken === undefined ? undefined : subject.trace(broken);
  return next && leadTo(summary, next, (who) => `${does(who, 'read')} the metrics API ${group}`, WHICH);
}

/** Traces an aggregated API whose server was scaled to zero. Neither the server nor its Service shows a fault then. */
export function traceIdleServer({ summary, db }: Subject): Trace | undefined {
  if (summary.kindKey !== API_SERVICE) return undefined;
  const service = namedIds(summary, SERVICE).find((id) => db.health(id).state === 'suspended');
  if (service === undefined) return undefined;
  const why = quoting(db.health(service).reason?.toLowerCase());
  return endAt(
    summary,
    `idle ${service}`,
    (who) => `${who.possessive} ${nameWithKind(service)} has no pods${why}`,
    service,
  );
}
