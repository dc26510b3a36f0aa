import { Field } from '@/lib/k8s/field';
import { containersOf, statusOf } from '@/lib/kinds/workloads/template/containers';
import { endAt, type Subject, type Trace } from './trace';
import { does, quoting, type Voice } from './wording';

type FailingContainer = { label: string; spec: Field; exit: Field };

/** A crashing container also fails its probes, and sibling pods may be seen at different stages of one crash loop. */
export function traceContainer(subject: Subject): Trace {
  const { fault } = subject.health;
  const key = `${fault?.code === 'oom' ? 'memory' : 'container'} ${subject.top} ${fault?.container ?? ''}`;
  return endAt(subject.summary, key, (who) => describeFault(subject, who));
}

function describeFault(subject: Subject, who: Voice): string {
  const { fault, detail, reason } = subject.health;
  const container = failingContainer(new Field(subject.db.topology.body(subject.summary.id)), fault?.container ?? '');
  const { label, spec, exit } = container;
  const code = exit.get('exitCode').number;
  const withCode = code === undefined ? '' : ` with code ${code}`;
  switch (fault?.code) {
    case 'oom': {
      const limit = spec.get('resources', 'limits', 'memory').intOrString;
      const what = subject.summary.facts.dormant ? `${who.subject} ran` : `${does(who, 'keep')} running`;
      return `${what} out of memory: ${label} has ${limit === undefined ? 'no limit of its own' : `a limit of ${limit}`}`;
    }
    case 'probe':
      return describeProbe(who, fault.culprit ?? 'readiness', container, detail);
    case 'exited':
      return `${who.subject} exited${withCode} in ${label}`;
    case 'crash-loop':
      if (/^(StartError|ContainerCannotRun)$/.test(exit.get('reason').string ?? '')) {
        return `${who.subject} cannot start ${label}${quoting(exit.get('message').string?.replace(/^.*(?=exec: )/s, ''))}`;
      }
      return code === 0
        ? `${does(who, 'keep')} restarting: ${label} exits with code 0 instead of staying up`
        : `${does(who, 'keep')} crashing: ${label} exits${withCode}`;
    default:
      return `${who.subject} cannot start ${label}${quoting(detail, reason)}`;
  }
}

function failingContainer(pod: Field, name: string): FailingContainer {
  const container = containersOf(pod.get('spec')).find((each) => each.name === name);
  const status = container ? statusOf(pod, container) : new Field(undefined);
  const exit = status.get('state', 'terminated');
  return {
    label: `${container?.role === 'init' ? 'init ' : ''}container ${name}`,
    spec: new Field(container?.field.value),
    exit: new Field((exit.exists ? exit : status.get('lastState', 'terminated')).value),
  };
}

function describeProbe(who: Voice, probe: string, { label, spec }: FailingContainer, detail = ''): string {
  const fails = probe === 'readiness' ? does(who, 'fail') : `${does(who, 'keep')} restarting after failing`;
  const request = spec.get(`${probe}Probe`, 'httpGet');
  const status = /statuscode: (\d+)/.exec(detail)?.[1];
  const answer =
    status !== undefined && request.exists
      ? `GET ${request.get('path').string ?? '/'} on port ${request.get('port').intOrString ?? '?'} answers ${status}`
      : /probe (?:failed|errored): (.*)/s.exec(detail)?.[1];
  return `${fails} the ${probe} probe of ${label}${quoting(answer)}`;
}
