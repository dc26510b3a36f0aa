import { changedBy } from '@/lib/analysis/audit/attribution';
import { writtenBy } from '@/lib/analysis/audit/names';
import { isAutoscaling } from '@/lib/analysis/drift/autoscalers';
import { unique } from '@/lib/k8s/collections';
import { isOfKind, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { HPA } from '@/lib/k8s/kind-keys';
import { REDACTED } from '@/lib/k8s/redaction';
import { compareText, formatDuration, formatTime, listed } from '@/lib/k8s/text';
import type { Attribution, Finding } from '@/lib/k8s/wire';
import type { Topology } from '@/lib/store/topology';
import type { Loop, Step } from './loop';

type NamedStep = Step & { audit?: Attribution };

/** A loop as a finding, in words that name nothing outside the viewer's scope. */
export function describeLoop(loop: Loop, topology: Topology): Finding {
  const { type, object, field, count } = loop;
  const steps = loop.steps.map((step): NamedStep => {
    const audit = step.manager === undefined ? undefined : changedBy(topology, object, step.at, step.at);
    return { ...step, audit };
  });
  const rule = type === 'replacement' ? 'recreation' : type;
  const autoscaler = steps.some(isAutoscaling) ? autoscalerOf(object, topology) : undefined;
  const periodMs = Math.round(((steps.at(-1)?.at ?? 0) - (steps[0]?.at ?? 0)) / (steps.length - 1));
  const managers = unique(steps.flatMap(({ manager }) => manager ?? [])).sort();
  return {
    // The id omits a hot loop's field, since the loop may update one timestamp and then another.
    id: [rule, object, ...(field === undefined || type === 'hot-loop' ? [] : [field])].join(' '),
    rule,
    severity: 'warning',
    object,
    message: sentenceOf(loop, steps, periodMs, autoscaler),
    ...(field !== undefined && { field }),
    ...(managers.length > 0 && { managers }),
    ...(autoscaler !== undefined && { related: [autoscaler] }),
    since: formatTime(loop.since),
    loop: {
      count,
      periodMs,
      steps: steps.map(({ at, value, manager, subresource, audit }) => ({
        at: new Date(at).toISOString(),
        ...(value !== undefined && { value }),
        ...(manager !== undefined && { manager }),
        ...(subresource !== undefined && { subresource }),
        ...(audit && { audit }),
      })),
    },
  };
}

function sentenceOf(
  { type, object, field, count }: Loop,
  steps: readonly NamedStep[],
  periodMs: number,
  autoscaler?: ObjectId,
): string {
  const subject = nameWithKind(object);
  const times = `${count.toLocaleString('en-US')} times`;
  const pace = periodMs < 750 ? 'more than once a second' : `about every ${formatDuration(periodMs + 500)}`;
  const writerOf = (step: Step | undefined): string | undefined =>
    step && autoscaler && isAutoscaling(step)
      ? `autoscaler ${parseId(autoscaler).name} (${step.manager})`
      : step?.manager;
  const writers = unique(steps.flatMap((step) => writerOf(step) ?? [])).sort();
  const by = writers.length === 0 ? '' : ` by ${listed(writers)}`;
  const values = unique(steps.map(({ value }) => quoted(value))).sort(compareText);
  switch (type) {
    case 'fight': {
      const between = values.length > 1 ? ` between ${listed(values, 4)}` : '';
      const isOneName = writers.length === 1 && steps.every(({ manager }) => manager !== undefined);
      const blame = by && `, written${by}${isOneName ? ' on both sides' : ''}`;
      return `${field} of ${subject} has flipped ${times}${between}, ${pace}${blame}`;
    }
    case 'revert': {
      const [edit, answer] = steps;
      const to = (step: Step | undefined): string =>
        step?.value === undefined || step.value === REDACTED ? '' : ` to ${quoted(step.value)}`;
      const did = edit?.value === undefined ? 'removed' : 'changed';
      const undid = answer?.value === undefined ? 'removed it' : `put it back${to(answer)}`;
      const delay = periodMs < 1000 ? 'at once' : `${formatDuration(periodMs)} later`;
      const who = (step: NamedStep | undefined): string => writtenBy([writerOf(step) ?? []].flat(), step?.audit);
      return `${who(edit)} ${did} ${field} of ${subject}${to(edit)}, and ${who(answer)} ${undid} ${delay}`;
    }
    case 'recreation':
      return `${subject} has been deleted and created again ${times}, ${pace}${by && `, created${by}`}`;
    case 'replacement':
      return `The pods of ${subject} do not last: one replacement after another has ended, ${times}, ${pace}`;
    case 'hot-loop':
      return `${subject} has been written ${times}${by}, ${pace}, with nothing new but ${field}`;
    case 'flapping':
      return `${subject} has flipped ${times} between ${listed(values)}, ${pace}`;
  }
}

function autoscalerOf(id: ObjectId, topology: Topology): ObjectId | undefined {
  return topology.incoming(id).find(({ type, from }) => type === 'scales' && isOfKind(from, HPA))?.from;
}

/** A step's value on one line. */
export function quoted(value: Json | undefined): string {
  if (value === undefined) return '(absent)';
  return typeof value === 'string' && /^[^\n"]+$/.test(value) ? value : JSON.stringify(value);
}
