import { expect, it } from 'vitest';
import { inspect } from './testing/fixture';

it.each([
  ['Status', '.status.verdict', 'verdict: Healthy', 'converged'],
  ['STATE', '.status.verdict', 'verdict: CreateFailed', 'degraded'],
  ['Phase', '.status.verdict', 'verdict: Provisioning', 'progressing'],
  ['Phase', '.status.verdict', 'verdict: Paused', 'suspended'],
  ['Ready', '.status.up', 'up: true', 'converged'],
  ['Ready', '.status.members', 'members: 1/3', 'progressing'],
  [
    'Ready',
    '.status.conditions[?(@.type=="Quorum")].status',
    'conditions: [{type: Quorum, status: "True"}]',
    'converged',
  ],
  ['Status', '.status.verdict', 'verdict: Purple', 'unknown'],
  ['Status', '.status.verdict', 'verdict: 0 failed', 'unknown'],
  ['Mode', '.status.verdict', 'verdict: Failed', 'unknown'],
  ['State', '.spec.wish', 'verdict: Purple', 'unknown'],
  ['Status', '.status.verdict', 'verdict: Healthy, phase: Failed', 'degraded'],
])('a column %s at %s, with status {%s}, gives %s', (name, jsonPath, status, state) => {
  const version = JSON.stringify({ name: 'v1', storage: true, additionalPrinterColumns: [{ name, jsonPath }] });
  const widget = inspect(`
example.com/Widget a: {spec: {wish: Running}, status: {${status}}}
CustomResourceDefinition widgets.example.com: {spec: {group: example.com, names: {kind: Widget}, versions: [${version}]}}`);
  expect(widget.state).toBe(state);
});
