import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Json, JsonObject } from '@/lib/k8s/json';
import { fieldChanges } from './field-changes';
import { applyPatch, patchBetween, undoPatch, type Patch } from './patch';

const key = fc.constantFrom('a', 'b', '1', '__proto__', 'constructor');
const { value } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 0, 1, '', 'x', false),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(key, tie('value'), { maxKeys: 4 }),
  ),
}));
const throughText = (data: unknown) => JSON.parse(JSON.stringify(data)) as Json;

describe('a patch', () => {
  it('leads from any value to any other, and back', () => {
    const property = fc.property(value.map(throughText), value.map(throughText), (before, after) => {
      const patch = throughText(patchBetween(before, after)) as Patch;
      expect(applyPatch(before, patch)).toEqual(after);
      expect(undoPatch(after, patch)).toEqual(before);
    });
    fc.assert(property, { seed: 3, numRuns: 2000 });
  });

  it('holds only what changed, and puts keys back in their places', () => {
    const [before, after] = [
      { a: 1, b: 2, c: [1, 2, 3], e: 5 },
      { b: 2, c: [0, 1, 2, 3], d: 4, e: 5 },
    ];
    const patch = patchBetween(before, after);
    expect(patch).toContainEqual([['c'], 0, [], [0]]);
    expect(JSON.stringify([undoPatch(after, patch), applyPatch(before, patch)])).toBe(JSON.stringify([before, after]));
  });
});

describe('field changes', () => {
  const pod = (spec: JsonObject, metadata = {}): KubeObject => ({
    ...{ apiVersion: 'v1', kind: 'Pod', spec },
    metadata: { name: 'p', ...metadata },
  });

  it('match list items by key, and show plain lists whole', () => {
    const before = pod({ env: [{ name: 'A' }, { name: 'B', value: '1' }], args: ['x'] });
    const after = pod({ env: [{ name: 'C' }, { name: 'B', value: '2' }, { name: 'A' }], args: ['x', 'y'] });
    expect(fieldChanges(before, after)).toEqual([
      { field: 'spec.env[name=C]', after: { name: 'C' } },
      { field: 'spec.env[name=B].value', before: '1', after: '2' },
      { field: 'spec.args', before: ['x'], after: ['x', 'y'] },
    ]);
  });

  it('tell the generation only when it moves alone', () => {
    const fields = (spec: JsonObject) => fieldChanges(pod({}, { generation: 1 }), pod(spec, { generation: 2 }));
    expect([fields({}), fields({ a: 1 })].flat().map(({ field }) => field)).toEqual(['metadata.generation', 'spec.a']);
  });
});
