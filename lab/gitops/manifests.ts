import { parseAllDocuments, type Tags } from 'yaml';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json } from '@/lib/k8s/json';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Kubernetes reads YAML 1.1, but keeps a timestamp as a string. */
export function parseObjects(text: string): KubeObject[] {
  const customTags = (tags: Tags): Tags =>
    tags.filter((tag) => typeof tag === 'string' || !tag.tag.endsWith(':timestamp'));
  return parseAllDocuments(text, { version: '1.1', customTags }).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    return (document.toJS() as KubeObject | null) ?? [];
  });
}

export function withMetadata(
  object: KubeObject,
  section: 'labels' | 'annotations',
  added: Record<string, string>,
): KubeObject {
  if (Object.keys(added).length === 0) return object;
  const merged = { ...new Field(object.metadata[section]).stringMap, ...added };
  return { ...object, metadata: { ...object.metadata, [section]: merged } };
}

/** Both tools apply these before the objects that may need them. */
export function isDefinition({ kind }: KubeObject): boolean {
  return kind === 'Namespace' || kind === 'CustomResourceDefinition';
}

/** Merges maps at every depth. Any other value is replaced. */
export function merged(weaker: Json | undefined, stronger: Json | undefined): Json | undefined {
  if (!isRecord(weaker) || !isRecord(stronger)) return stronger === undefined ? weaker : stronger;
  return Object.fromEntries(
    Object.keys({ ...weaker, ...stronger }).map((key) => [key, merged(weaker[key], stronger[key])]),
  );
}
