import type { Observation, Rule } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { formatTime, listed } from '@/lib/k8s/text';
import type { FindingEvidence } from '@/lib/k8s/wire';
import { brokenCalls, type BrokenCall } from './broken-calls';

export const brokenCall: Rule = {
  id: 'broken-call',
  severity: 'warning',
  level: 'object',
  title: 'Calls that cannot succeed',
  summary: "A workload's settings name a Service that it cannot resolve or reach.",
  help: 'Undo the change that broke the call, or correct the address. The call is inferred, so it may be one that is never made.',
  find: (db) => [...groupBy(brokenCalls(db), (each) => `${each.caller} ${subjectOf(each)}`).values()].map(observed),
};

/** A caller without DNS fails all its calls for one reason, so those calls share one finding. */
function subjectOf({ step, call }: BrokenCall): string {
  return step === 'resolver' || step === 'dns-policy' ? 'dns' : call.service;
}

function observed(group: [BrokenCall, ...BrokenCall[]]): Observation {
  const lead = group.find(({ severity }) => severity === 'warning') ?? group[0];
  const { caller, reason, severity, since } = lead;
  const alike = [lead, ...group.filter((each) => each !== lead && each.reason === reason)];
  const services = alike.map(({ call }) => call.service).sort();
  const names = listed(services.map((service) => nameFrom(caller, service)));
  const verb = subjectOf(lead) === 'dns' ? 'cannot resolve' : 'cannot call';
  return {
    object: caller,
    key: subjectOf(lead),
    severity,
    message: `${nameWithKind(caller)} ${verb} Service${services.length > 1 ? 's' : ''} ${names}: ${reason}`,
    related: services,
    evidence: merged(alike.flatMap(({ evidence }) => evidence)),
    since: formatTime(since),
  };
}

function nameFrom(caller: ObjectId, service: ObjectId): string {
  const { name, namespace } = parseId(service);
  return namespace === parseId(caller).namespace ? name : `${namespace ?? ''}/${name}`;
}

/** One entry for each object, in the order of first mention. */
function merged(evidence: readonly FindingEvidence[]): FindingEvidence[] {
  return [...groupBy(evidence, ({ object }) => object)].map(([object, entries]) =>
    entries.every(({ fields }) => fields)
      ? { object, fields: unique(entries.flatMap(({ fields = [] }) => fields)) }
      : { object },
  );
}
