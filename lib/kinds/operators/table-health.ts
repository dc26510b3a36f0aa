import type { Field } from '@/lib/k8s/field';
import { compileJsonPath } from '@/lib/k8s/json-path';
import { equalitySelector } from '@/lib/k8s/selector';
import { conditionHealth, countGap, readCondition, specGap, staleStatus } from '@/lib/kinds/conditions';
import type { RuleContext, Summary } from '@/lib/kinds/definition';
import { genericHealth } from '@/lib/kinds/generic-health/generic';
import { suspension } from '@/lib/kinds/generic-health/suspension';
import type { Health } from '@/lib/kinds/health';
import type { KindRow, Outcome, StateRow } from './table';

type Rule = (object: Field) => Health | undefined;

/** Where these operators explain a phase. */
const MESSAGES = ['message', 'phaseReason', 'failureReason', 'error', 'validationErrors[0]'].map((key) =>
  compileJsonPath(`status.${key}`),
);

/** The health rule that a kind's row describes. */
export function healthByTable(row: KindRow): (object: Field) => Health {
  const rules = (row.states ?? []).map(ruleOf);
  const counts = (row.counts ?? []).map(countRule);
  return (object) => {
    const stated = firstOf(rules, object);
    // A paused controller does not observe the spec that pauses it, so this comes before staleness.
    const paused = stated?.state === 'suspended' ? stated : suspension(object);
    if (paused) return paused;
    const stale = staleStatus(object);
    if (stale && !row.observedOnRestart) return stale;
    const health = stated ?? genericHealth(object);
    if (stale && health.state !== 'degraded') return { ...stale, openEnded: true };
    if (health.state === 'unknown' && row.statusOptional) return { state: 'static' };
    return (health.state === 'converged' ? firstOf(counts, object) : undefined) ?? health;
  };
}

function firstOf(rules: readonly Rule[], object: Field): Health | undefined {
  return rules.reduce<Health | undefined>((found, rule) => found ?? rule(object), undefined);
}

function stateOf(outcome: Outcome): Health {
  return outcome === 'running' ? { state: 'progressing', openEnded: true } : { state: outcome };
}

function ruleOf(row: StateRow): Rule {
  const base = stateOf(row.state);
  if ('condition' in row) {
    const [type, status, reason] = row.condition.split(/[=/]/);
    const read = compileJsonPath(row.at ?? 'status.conditions[]');
    return (object) => {
      const condition = read(object)
        .map((item) => readCondition(object, item))
        .find((each) => each.type === type && each.status === status && (reason ?? each.reason) === each.reason);
      if (condition === undefined || condition.stale) return undefined;
      const health = conditionHealth(base.state, condition, status === 'True' ? 'False' : 'True');
      const gaps = base.state === 'suspended' ? undefined : health.gaps;
      return { ...health, ...base, reason: row.reason ?? health.reason, gaps };
    };
  }
  const { is = /./ } = row;
  const read = compileJsonPath(row.path);
  const counts = (text: string): boolean => (is instanceof RegExp ? is.test(text) : is.includes(text));
  return (object) => {
    const field = read(object).find((each) => counts(textOf(each)));
    if (field === undefined) return undefined;
    if (base.state === 'converged') return base;
    const [text, reason] = [textOf(field), row.reason ?? textOf(field)];
    if (!field.path.startsWith('status')) return { ...base, reason, detail: `${field.path} is ${text}.` };
    const detail = MESSAGES.flatMap((message) => message(object)).find(({ string }) => string)?.string;
    const isUnsettled = base.state === 'degraded' || base.state === 'progressing';
    return { ...base, reason, detail, ...(isUnsettled && { gaps: [specGap('a settled state', field.path, text)] }) };
  };
}

/** A string, number or boolean as text. Anything else is empty. */
export function textOf({ value }: Field): string {
  return value === undefined || typeof value === 'object' ? '' : String(value);
}

function countRule([observedPath, wantedPath]: readonly [string, string]): Rule {
  return (object) => {
    const [observed, wanted] = [object.get(...observedPath.split('.')), object.get(...wantedPath.split('.'))];
    // The API leaves out a count of zero.
    const have = observed.exists ? observed.number : 0;
    if (have === undefined || wanted.number === undefined || have >= wanted.number) return undefined;
    const reason = `${have} of ${wanted.number} ${observedPath.includes('updated') ? 'updated' : 'ready'}`;
    return { state: 'progressing', reason, gaps: countGap(wanted.path, wanted.number, observed) };
  };
}

/** A failed backup object remains until it expires. It stops counting as a fault once a later one has succeeded. */
export function supersededFailure(subject: Summary, label: string, ctx: RuleContext): Health | undefined {
  const { health, labels, kindKey, namespace, createdAt = Infinity } = subject;
  const series = labels[label];
  if (health.state !== 'degraded' || series === undefined) return undefined;
  const later = ctx
    .list(kindKey, namespace, equalitySelector({ [label]: series }))
    .find((other) => other.health.state === 'converged' && (other.createdAt ?? 0) > createdAt);
  return (
    later && { state: 'static', reason: health.reason, detail: `It failed, and ${later.name} has since succeeded.` }
  );
}
