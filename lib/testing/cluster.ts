import { parseAllDocuments } from 'yaml';
import { createGraph, type AnalysedGraphOptions } from '@/lib/analysis';
import { GraphReader } from '@/lib/analysis/health/reader';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { EVERYTHING } from '@/lib/k8s/scope';
import { EVERY_KIND } from '@/lib/k8s/source-event';

export const NOW = Date.parse('2026-01-01T12:00:00Z');

/** Objects from YAML documents, as a cluster would hold them: each gets the uid `uid-NAME` unless it has one. */
export function objects(yaml: string): KubeObject[] {
  return parseAllDocuments(yaml).map((document) => {
    if (document.errors[0]) throw document.errors[0];
    const object = document.toJS() as KubeObject;
    return { ...object, metadata: { uid: `uid-${object.metadata.name}`, ...object.metadata } };
  });
}

/** A small cluster in memory. Every kind is fully listed unless `complete` is false. */
export function clusterOf(input: string | KubeObject[], options: AnalysedGraphOptions & { complete?: boolean } = {}) {
  const graph = createGraph(options);
  const reader = new GraphReader(graph);
  const upsert = (more: string | KubeObject[], now = NOW) => {
    for (const object of typeof more === 'string' ? objects(more) : more) graph.apply({ type: 'upsert', object }, now);
  };
  const remove = (object: string | KubeObject, now = NOW) =>
    graph.apply({ type: 'delete', id: typeof object === 'string' ? object : idOf(object) }, now);
  upsert(input);
  if (options.complete ?? true) {
    graph.apply({ type: 'coverage', coverage: { kind: EVERY_KIND, namespace: null, status: 'synced' } }, NOW);
  }
  graph.apply({ type: 'connection', connection: { status: 'connected' } }, NOW);
  return { graph, reader, upsert, remove, read: (now = NOW) => reader.read(EVERYTHING, now) };
}
