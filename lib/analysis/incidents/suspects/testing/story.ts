import { incidents, suspectsOf } from '@/lib/analysis/incidents/findings';
import type { KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { EVERYTHING } from '@/lib/k8s/scope';
import { clusterOf, NOW } from '@/lib/testing/cluster';

export const at = (minutes: number) => NOW + minutes * 60_000;
export const iso = (minutes: number) => new Date(at(minutes)).toISOString().replace('.000Z', 'Z');

/** The object as a manager wrote it. It owns all of the object's content. */
export function written(object: KubeObject, manager: string, minutes: number, fieldsV1?: JsonObject): KubeObject {
  const all = { 'f:data': { 'f:mode': {} }, 'f:spec': { 'f:template': {}, 'f:replicas': {}, 'f:hard': {} } };
  const managedFields = [{ manager, operation: 'Update', time: iso(minutes), fieldsV1: fieldsV1 ?? all }];
  return { ...object, metadata: { ...object.metadata, managedFields } };
}

/** A watched cluster. Times are in minutes after the first list. */
export function story(objects: KubeObject[]) {
  const cluster = clusterOf(objects);
  return {
    ...cluster,
    write: (minutes: number, ...more: KubeObject[]) => cluster.upsert(more, at(minutes)),
    /** Those of the worst incident. */
    suspects(minutes: number, scope = EVERYTHING) {
      const db = cluster.reader.read(scope, at(minutes));
      const [worst] = incidents(db).filter(({ findings }) => findings[0]?.rule !== 'drift');
      return worst && suspectsOf(db, worst.id);
    },
  };
}
