// State rules from `driftmap.yaml`, written in CEL.
import { Environment } from '@marcbachmann/cel-js';
import type { Field } from '@/lib/k8s/field';
import { isRecord, type Json } from '@/lib/k8s/json';
import { errorMessage } from '@/lib/k8s/text';
import type { State } from '@/lib/k8s/vocabulary';
import { staleStatus } from '@/lib/kinds/conditions';
import type { Health } from '@/lib/kinds/health';

type Variables = Record<string, unknown>;
export type Expression = { source: string; evaluate: (variables: Variables) => unknown };
export type UserRule = { when?: Expression; state: State; reason?: string; detail?: Expression };

const SECTIONS = ['metadata', 'spec', 'status'];

const environment = ['self', ...SECTIONS].reduce(
  (result, name) => result.registerVariable(name, 'map'),
  new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false }),
);

/** Shortens a CEL error. The library's full message also prints the expression, over several lines. */
function gistOf(error: unknown): string {
  return errorMessage(error).split('\n', 1).join();
}

/** Compiles a CEL expression. Returns a `fault` if it is invalid or has the wrong result type. */
export function compile(source: string, type: 'bool' | 'string'): Expression | { fault: string } {
  const { valid, error, type: found } = environment.check(source);
  if (!valid) return { fault: `is not valid CEL: ${gistOf(error)}` };
  if (found !== type && found !== 'dyn') return { fault: `must give a ${type}, but gives ${found ?? 'nothing'}` };
  return { source, evaluate: environment.parse(source) };
}

/** As in Kubernetes' own CEL, a whole number is an int, which the library keeps as a bigint. */
function toCel(value: Json | undefined): unknown {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(toCel);
  return isRecord(value) ? new Map(Object.entries(value).map(([key, member]) => [key, toCel(member)])) : value;
}

/** The health of the first rule that holds, or undefined if none does. A rule that cannot be evaluated gives unknown. */
export function healthByRules(rules: readonly UserRule[], object: Field): Health | undefined {
  const self = toCel(object.value) as Map<string, unknown>;
  const variables = { self, ...Object.fromEntries(SECTIONS.map((name) => [name, self.get(name) ?? new Map()])) };
  for (const [index, rule] of rules.entries()) {
    try {
      const holds = rule.when ? rule.when.evaluate(variables) : true;
      if (typeof holds !== 'boolean') throw new Error('"when" gave neither true nor false');
      if (holds) return { ...healthOfRule(rule, variables, object), configured: true };
    } catch (error) {
      const reason = `Rule ${index + 1} in driftmap.yaml failed: ${gistOf(error)}`;
      return { state: 'unknown', reason, detail: rule.when?.source, configured: true };
    }
  }
  return undefined;
}

function healthOfRule({ when, state, reason, detail }: UserRule, variables: Variables, object: Field): Health {
  const stale = state === 'converged' ? staleStatus(object) : undefined;
  if (stale) return stale;
  const isSettled = state === 'converged' || state === 'static';
  return {
    state,
    reason: reason ?? (isSettled ? undefined : when?.source),
    detail: detail && explain(detail, variables),
  };
}

/** Evaluates a rule's `detail`. An error here must not discard the state that the rule found. */
function explain(detail: Expression, variables: Variables): string {
  try {
    const text = detail.evaluate(variables);
    return typeof text === 'string' ? text : 'Its "detail" in driftmap.yaml gave no string.';
  } catch (error) {
    return `Its "detail" in driftmap.yaml failed: ${gistOf(error)}`;
  }
}
