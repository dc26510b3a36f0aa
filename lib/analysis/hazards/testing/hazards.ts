import { expect } from 'vitest';
import { ChangeLog } from '@/lib/analysis/changes/change-log';
import { findingsBy } from '@/lib/analysis/health/cluster-view';
import { GraphReader } from '@/lib/analysis/health/reader';
import type { KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING, type Scope } from '@/lib/k8s/scope';
import type { Graph } from '@/lib/store/graph';
import { clusterOf, NOW } from '@/lib/testing/cluster';

/** A cluster whose findings of one rule can be asked for. Each answer is also compared with a new reader's. */
export function watched(rule: string, objects: KubeObject[], options?: { complete: boolean }) {
  const cluster = clusterOf(objects, options);
  const found = (now = NOW + 60_000, scope: Scope = EVERYTHING) => {
    const [cached = [], fresh] = [cluster.reader, new GraphReader(cluster.graph)].map((reader) =>
      findingsBy(reader.read(scope, now), 'object').filter((finding) => finding.rule === rule),
    );
    expect(cached).toEqual(fresh);
    return cached;
  };
  const said = (now?: number, scope?: Scope) => found(now, scope).map((each) => `${each.severity}: ${each.message}`);
  return { ...cluster, found, said };
}

export const without = (kind: string): Scope => ({ key: `no ${kind}`, allows: (each) => each !== kind });

/** As after a restart: these objects at first sight, and the earlier cluster's changes from history. */
export function restarted(rule: string, { graph }: { graph: Graph }, objects: KubeObject[]) {
  const next = watched(rule, objects);
  next.found();
  next.graph.index(ChangeLog).restore(graph.index(ChangeLog).all());
  return next;
}
