import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { idOf } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { clusterOf } from '@/lib/testing/cluster';
import { DriftComparer } from './comparer';
import { object, owns } from './testing/drifting';

const DECLARED = object(
  'apps/v1/Deployment',
  `
metadata: { labels: { app: web }, creationTimestamp: null }
spec:
  template:
    metadata: { labels: { app: web }, creationTimestamp: null }
    spec:
      tolerations: [{ key: spot }]
      containers:
        - { name: app, image: a, args: [x, y], ports: [{ containerPort: 80 }], env: [{ name: A, value: '1' }], envFrom: [], resources: {} }`,
);
const WRITERS = [
  owns('kubectl-client-side-apply', ['spec>template', `metadata>annotations>${LAST_APPLIED}`]),
  owns('argocd-controller', ['spec>template', `metadata>annotations>${LAST_APPLIED}`]),
  owns('kube-controller-manager', ['status', 'metadata>annotations>extra'], { subresource: 'status' }),
  owns('kubectl-edit', ['metadata>annotations>extra'], { subresource: 'status' }),
  owns('kubectl-edit', ['spec>extra', 'spec>replicas']),
  owns('kubectl', ['spec>extra', 'spec>template'], { operation: 'Apply' }),
];

function partsOf(value: Json | undefined): (JsonObject | Json[])[] {
  if (typeof value !== 'object' || value === null) return [];
  return [value, ...Object.values(value).flatMap(partsOf)];
}

const edits = fc.array(
  fc.record({
    part: fc.nat(),
    entry: fc.nat(),
    action: fc.constantFrom('remove', 'change', 'extra', 'extra', 'replicas', 'protocol'),
  }),
  { maxLength: 2 },
);
const writers = fc.oneof(
  fc.constantFrom([WRITERS[0]!, WRITERS[2]!], [WRITERS[1]!]),
  fc.subarray(WRITERS, { maxLength: 3 }),
);

it('skips the comparison only where that would find no drift', () => {
  const met = { skipped: 0, drifted: 0 };
  const property = fc.property(edits, writers, (changes, managedFields) => {
    const live = structuredClone(DECLARED);
    live.metadata.annotations = {};
    for (const { part, entry, action } of changes) {
      const parts: (JsonObject | Json[])[] = [live.metadata.labels, live.metadata.annotations, live.spec].flatMap(
        partsOf,
      );
      const target = parts[part % parts.length]!;
      const key = Object.keys(target)[entry % Object.keys(target).length];
      if (!isRecord(target))
        target.splice(entry % 2, Number(action === 'remove'), ...(action === 'extra' ? ['z'] : []));
      else if (action === 'replicas') Object.assign(live.spec!, { replicas: 3 });
      else if (action === 'protocol' || action === 'extra') target[action] = 'UDP';
      else if (key) target[key] = action === 'change' ? 'other' : undefined;
    }
    Object.assign(live.metadata.annotations, { [LAST_APPLIED]: JSON.stringify(DECLARED) });
    live.metadata.managedFields = [...managedFields];
    const comparer = new DriftComparer(clusterOf([live]).read().topology);
    const result = comparer.compare(idOf(live));
    if (result?.fields.length) met.drifted++;
    if (comparer.matchedSource(idOf(live)) === undefined) return;
    met.skipped++;
    expect(result).toMatchObject({ declaration: { type: 'last-applied' }, fields: [], ignored: [] });
    expect(result?.shown.filter(({ excuse }) => excuse !== 'admission' && excuse !== 'controller')).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 1500 });
  expect(Math.min(met.skipped, met.drifted)).toBeGreaterThan(200);
});
