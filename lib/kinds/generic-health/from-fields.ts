// Health from phases, flags and error fields, which many statuses use in place of conditions.
import type { Field } from '@/lib/k8s/field';
import type { State } from '@/lib/k8s/vocabulary';
import { specGap } from '@/lib/kinds/conditions';
import type { Health } from '@/lib/kinds/health';
import type { Evidence, Weight } from './evidence';
import { toneOf, type Tone } from './vocabulary';

const MAIN_PHASE = /^(phase|state|status|health|(current|overall|health)(Phase|State|Status))$/;
const OTHER_PHASE = /[a-z](Phase|State|Status|Health)$|^(result|stage|complian(t|ce)|robustness)$/;
/** Fields that hold a past or desired state, not the current one. */
export const NOT_THE_PRESENT = /^(last|prev|old|desired|target|initial)|[hH]istory|^(spec|template|metadata|events)$/;
const READY_FLAG = /^(is)?(ready|readyToUse|available|healthy|succeeded|success|valid|synced|provisioned|applied)$/i;
const ERROR_FIELD = /^(errors?|err|(error|failure)(Message|Msg|Reason)s?|validationErrors?)$/;

const BY_TONE: Record<Tone, { state: State; main: Weight; other: Weight }> = {
  failure: { state: 'degraded', main: 'failed', other: 'failed' },
  trouble: { state: 'degraded', main: 'denied', other: 'doubt' },
  pause: { state: 'suspended', main: 'paused', other: 'milestone' },
  work: { state: 'progressing', main: 'working', other: 'short' },
  unready: { state: 'progressing', main: 'short', other: 'pending' },
  success: { state: 'converged', main: 'proof', other: 'hint' },
};

/** `holder` is the status, or a part of it. */
export function fromFields(holder: Field): Evidence[] {
  const detail = ['message', 'reason', 'description'].map((key) => holder.get(key).string).find(Boolean);
  return holder.keys
    .filter((key) => !NOT_THE_PRESENT.test(key))
    .flatMap((key) => {
      const field = holder.get(key);
      if (ERROR_FIELD.test(key)) return fromError(field);
      if (READY_FLAG.test(key)) return fromFlag(field, key, detail);
      if (/^(paused|suspended|failed|degraded)$/.test(key))
        return field.isTrue ? fromWord(key, field, true, detail) : [];
      return MAIN_PHASE.test(key) || OTHER_PHASE.test(key)
        ? fromWord(field.string, field, MAIN_PHASE.test(key), detail)
        : [];
    });
}

function fromWord(phase: string | undefined, field: Field, isMain: boolean, detail: string | undefined): Evidence[] {
  if (phase === undefined) return [];
  const tone = toneOf(phase);
  // An unrecognized phase may mean a failure, so it overrides mere hints of health.
  if (tone === undefined)
    return isMain ? [{ weight: 'veto', health: { state: 'unknown', reason: phase, detail } }] : [];
  const { state, main, other } = BY_TONE[tone];
  const gaps = [specGap('a settled state', field.path, field.value ?? null)];
  const health: Health =
    state === 'converged' ? { state } : { state, reason: phase, detail, ...(state !== 'suspended' && { gaps }) };
  return [{ weight: isMain ? main : other, health }];
}

function fromFlag(field: Field, key: string, detail: string | undefined): Evidence[] {
  const word = (typeof field.value === 'boolean' ? String(field.value) : field.string)?.toLowerCase();
  if (word === 'true') return [{ weight: 'proof', health: { state: 'converged' } }];
  if (word !== 'false') return [];
  const gaps = [specGap(true, field.path, false)];
  const evidence = { reason: `${key} is false`, detail, gaps };
  // Any other flag that is false without a message may be a feature that is not configured.
  const isWeak = detail === undefined && !/ready/i.test(key);
  return /healthy|valid|success/i.test(key) || toneOf(detail) === 'failure'
    ? [{ weight: 'denied', health: { state: 'degraded', ...evidence } }]
    : [{ weight: 'short', health: { state: 'progressing', ...evidence, ...(isWeak && { openEnded: true }) } }];
}

function fromError(field: Field): Evidence[] {
  const first = field.items()[0] ?? field;
  const text = first.string ?? first.get('message').string;
  if (text === undefined) return [];
  const gaps = [specGap('no error', field.path, text)];
  const reason = /^\w+$/.test(text) ? text : 'Reports an error';
  return [
    { weight: 'failed', health: { state: 'degraded', reason, detail: text, gaps, since: first.get('time').time } },
  ];
}
