import { expect, it } from 'vitest';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { garbleIn, oddClusters } from '@/lib/testing/odd-objects';

/** Runs every rule of every object. The graph catches what a rule throws, and reports it in the health. */
function runRules(objects: KubeObject[]) {
  const db = clusterOf(objects).read();
  return objects.map(idOf).map((id) => {
    const summary = db.topology.get(id);
    const details = summary && db.topology.definition(summary.kindKey).details?.(summary, db.context(summary));
    const edges = [...db.outgoing(id), ...db.incoming(id)];
    return {
      ...db.node(id),
      detail: db.health(id).detail,
      findings: db.findingsOf(id),
      line: summary?.line,
      details,
      edges,
    };
  });
}

it('takes absent, null and wrongly typed fields in every kind', () => {
  const edgeFields = new Set<string>();
  for (const objects of oddClusters(40, runRules)) {
    const results = runRules(objects);
    const faults = results.flatMap((result) => garbleIn(JSON.stringify(result)).map((text) => `${result.id}: ${text}`));
    const unexplained = results.filter(
      ({ presence, state, reason }) => presence === 'present' && state === 'unknown' && !reason,
    );
    expect(unexplained.map(({ id }) => id)).toEqual([]);
    expect(faults).toEqual([]);
    for (const { field } of results.flatMap(({ edges }) => edges)) edgeFields.add(field.replace(/\[.*?\]/g, ''));
  }
  // The objects were whole enough to lead the rules to their deepest fields.
  expect(edgeFields).toContain('spec.rules.http.paths.backend.service.name');
  expect(edgeFields).toContain('spec.template.spec.containers.env.valueFrom.secretKeyRef.name');
});
