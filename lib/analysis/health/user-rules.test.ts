import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { catalogFor } from '@/lib/config/catalog-for';
import { configSchema } from '@/lib/config/schema';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { applied } from './testing/objects';

function judged(rules: string, object: KubeObject, kind = 'example.com/Widget') {
  const catalog = catalogFor(configSchema.parse({ kinds: { [kind]: { rules: parse(rules) as unknown } } }));
  return clusterOf([object], { catalog }).read().health(idOf(object));
}

const widget = (body: string) => applied('example.com/v1', 'Widget', body);
const RULES = `
- {when: "status.lag + 1 > spec.maxLag", state: degraded, reason: Lagging, detail: "'Behind by ' + string(status.lag)"}
- {when: "status.?mode.orValue('') == 'serving'", state: converged}`;

it('takes the first rule that holds, with whole numbers as ints', () => {
  expect(judged(RULES, widget('spec: {maxLag: 5}\nstatus: {lag: 9, mode: serving}'))).toMatchObject({
    state: 'degraded',
    reason: 'Lagging',
    detail: 'Behind by 9',
  });
  expect(judged(RULES, widget('spec: {maxLag: 5}\nstatus: {lag: 0, mode: serving}')).state).toBe('converged');
});

it("falls back on Driftmap's rule when none holds", () => {
  expect(judged(RULES, widget('spec: {maxLag: 5}\nstatus: {lag: 0, phase: Pending}')).state).toBe('progressing');
});

it('gives unknown, and why, when a rule cannot be evaluated', () => {
  expect(judged(RULES, widget('spec: {maxLag: 5}'))).toMatchObject({
    state: 'unknown',
    reason: 'Rule 1 in driftmap.yaml failed: No such key: lag',
  });
  expect(judged('[{when: status.lag, state: degraded}]', widget('status: {lag: 1}')).reason).toContain(
    'neither true nor false',
  );
});

it('keeps the state when only its detail fails', () => {
  const health = judged('[{state: degraded, detail: status.message}]', widget('status: {lag: 1}'));
  expect(health.state).toBe('degraded');
  expect(health.detail).toContain('No such key: message');
});

it('reads conditions and labels with the usual macros', () => {
  const when = `has(status.conditions) && status.conditions.exists(c, c.type == 'Up') && metadata.labels['a/b'] == 'c' && self.kind == 'Widget'`;
  const object = widget('metadata: {labels: {a/b: c}}\nstatus: {conditions: [{type: Up}]}');
  expect(judged(JSON.stringify([{ when, state: 'converged' }]), object).state).toBe('converged');
});

it('never makes a stale status green', () => {
  const object = widget('metadata: {generation: 2}\nstatus: {observedGeneration: 1}');
  expect(judged('[{state: converged}]', object).reason).toBe('Status is stale');
});

it("overrides a built-in kind's rule, and what its neighbours would make of it", () => {
  const service = applied('v1', 'Service', 'spec: {selector: {app: none}}');
  expect(judged('[]', service, 'core/Service').state).not.toBe('static');
  expect(judged('[{state: static}]', service, 'core/Service').state).toBe('static');
});
