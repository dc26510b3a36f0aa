import { Field } from '@/lib/k8s/field';
import { own } from '@/lib/k8s/json';
import { partOf, type Written } from '@/server/sources/desired/render/written';

/** For each built-in transformer, the equivalent kustomization field and the transformer's own fields. */
const SHORTHANDS: Record<string, { field: string; from: string[]; isList?: true }> = {
  LabelTransformer: { field: 'commonLabels', from: ['labels'] },
  AnnotationsTransformer: { field: 'commonAnnotations', from: ['annotations'] },
  ImageTagTransformer: { field: 'images', from: ['imageTag'], isList: true },
  ReplicaCountTransformer: { field: 'replicas', from: ['replica'], isList: true },
  PatchTransformer: { field: 'patches', from: [], isList: true },
};

/** Converts a transformer's config to the equivalent kustomization, keeping its line numbers. */
export function asKustomization(settings: Written): Written[] {
  const { field, from = [], isList } = own(SHORTHANDS, new Field(settings.value).get('kind').string ?? '') ?? {};
  if (field === undefined) return [];
  const { file, value = null, lineOf } = partOf(settings, ...from);
  return [
    { file, value: { [field]: isList ? [value] : value }, lineOf: (steps) => lineOf(steps.slice(isList ? 2 : 1)) },
  ];
}
