import { parse } from 'yaml';
import type { AnalysedGraphOptions } from '@/lib/analysis';
import { driftReport } from '@/lib/analysis/drift/report';
import { DECODED_RELEASE } from '@/lib/k8s/declaration';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import type { SourceEvent } from '@/lib/k8s/source-event';
import { clusterOf, NOW } from '@/lib/testing/cluster';

export const TIME = '2026-01-01T10:00:00Z';

/** An object called web in the namespace shop. `type` is such as apps/v1/Deployment. */
export function object(type: string, yaml = '{}', metadata: JsonObject = {}): KubeObject {
  const slash = type.lastIndexOf('/');
  const body = parse(yaml) as JsonObject;
  return {
    apiVersion: type.slice(0, slash),
    kind: type.slice(slash + 1),
    ...body,
    metadata: { name: 'web', namespace: 'shop', ...(body.metadata as JsonObject), ...metadata },
  };
}

/** An entry of managedFields. Each path is written with ">" between its steps, and without "f:". */
export function owns(manager: string, paths: string[], more: JsonObject = {}): JsonObject {
  const fieldsV1: JsonObject = {};
  for (const path of paths) {
    path
      .split('>')
      .reduce((node, step) => (node[/^([kv]:|\.$)/.test(step) ? step : `f:${step}`] ??= {}) as JsonObject, fieldsV1);
  }
  return { manager, operation: 'Update', time: TIME, fieldsV1, ...more };
}

export function desire(...objects: KubeObject[]): SourceEvent {
  return {
    type: 'desired',
    changed: objects.map((each) => ({ object: each, file: 'web.yaml', lines: 1 })),
    removed: [],
    problems: [],
  };
}

/** A Helm record of the release shop, as redaction leaves it. */
export function helmRecord(revision: number, status: string, objects: KubeObject[]): KubeObject {
  const record = object('v1/Secret', '{}', { name: `sh.helm.release.v1.shop.v${revision}`, labels: { owner: 'helm' } });
  return { ...record, [DECODED_RELEASE]: { release: 'shop', revision, status, objects } };
}

export function reportOf(
  declared: KubeObject,
  live: KubeObject,
  options: AnalysedGraphOptions & { beside?: KubeObject[] } = {},
) {
  const cluster = clusterOf([live, ...(options.beside ?? [])], options);
  cluster.graph.apply(desire(declared), NOW);
  return driftReport(cluster.read(), idOf(live))!;
}
