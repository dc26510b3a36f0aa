import { expect, it } from 'vitest';
import { Redactor } from './redactor';
import { withoutRefusedValues } from './refusals';

it.each([
  ['a: Invalid value: "plum": must be short', 'a: Invalid value: "(redacted)": must be short'],
  ['patch: Invalid value: "{\\"a\\":\\"plum\\"}": bad', 'patch: Invalid value: "(redacted)": bad'],
  ['"a: Invalid value: \\"plum\\": bad"', '"a: Invalid value: \\"(redacted)\\": bad"'],
  ['a: Unsupported value: "plum tr', 'a: Unsupported value: "(redacted)"'],
  ['a: Invalid value: map[string]string{"a":"plum"}: immutable', 'a: Invalid value: …'],
  ['spec.replicas: Invalid value: -1: must be positive', 'spec.replicas: Invalid value: -1: must be positive'],
])('hides the value in %s, and a second pass changes nothing', (message, expected) => {
  expect(withoutRefusedValues(message)).toBe(expected);
  expect(withoutRefusedValues(expected)).toBe(expected);
});

it('hides it in the status and the Events of a release, and of nothing else', () => {
  const message = 'Service "web" is invalid: spec.type: Unsupported value: "plum"';
  const metadata = { name: 'web', namespace: 'shop' };
  const shows = (apiVersion: string, kind: string) =>
    [
      { apiVersion, kind, metadata, status: { conditions: [{ type: 'Ready', message }] } },
      { apiVersion: 'v1', kind: 'Event', metadata, involvedObject: { apiVersion, kind, ...metadata }, message },
    ].map((object) => JSON.stringify(new Redactor().object(object)).includes('plum'));
  expect(shows('helm.toolkit.fluxcd.io/v2', 'HelmRelease')).toEqual([false, false]);
  expect(shows('argoproj.io/v1alpha1', 'Application')).toEqual([false, false]);
  expect(shows('apps/v1', 'Deployment')).toEqual([true, true]);
});
