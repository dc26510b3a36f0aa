import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import type { Json } from '@/lib/k8s/json';
import { blamedYaml } from './blame';
import { object, owns, TIME } from './testing/drifting';

const APP = 'spec>containers>k:{"name":"app"}';

it('gives each line its writers', () => {
  const managedFields = [
    owns('helm', [`${APP}>.`, `${APP}>name`, `${APP}>args`, 'spec>priority'], { operation: 'Apply' }),
    owns('kubectl-set', [`${APP}>image`, 'spec>priority'], { time: '2026-01-01T11:00:00Z' }),
  ];
  const pod = object(
    'v1/Pod',
    'spec: {containers: [{name: app, image: "web:2", args: ["a\\nb"], tty: true}], priority: 1}',
    { managedFields },
  );
  const lines = blamedYaml(pod);
  expect(lines.map(({ text, managers = [] }) => [text, ...managers].join(' # '))).toEqual([
    'apiVersion: v1',
    'kind: Pod',
    'metadata:',
    '  name: web',
    '  namespace: shop',
    'spec:',
    '  containers:',
    '    - name: app # helm',
    '      image: web:2 # kubectl-set',
    '      args: # helm',
    '        - |- # helm',
    '          a # helm',
    '          b # helm',
    '      tty: true',
    '  priority: 1 # kubectl-set # helm',
  ]);
  expect(lines[9]).toMatchObject({
    field: 'spec.containers[name=app].args',
    manager: 'helm',
    time: TIME,
    operation: 'Apply',
  });
});

it('writes YAML that reads back as the object', () => {
  const text = fc
    .array(fc.constantFrom('a', 'no', '1', '.', ' ', '\n', '\t', ':', '#', '-', '"', 'é', '\u001b'), { maxLength: 6 })
    .map((parts) => parts.join(''));
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3 }),
    ),
  }));
  fc.assert(
    fc.property(value, (spec) => {
      const yaml = blamedYaml({ spec })
        .map((line) => `${line.text}\n`)
        .join('');
      expect(parse(yaml, { version: '1.1' })).toEqual({ spec });
    }),
    { seed: 4, numRuns: 500 },
  );
});
