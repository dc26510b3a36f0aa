import { Field } from '@/lib/k8s/field';
import { own } from '@/lib/k8s/json';
import { partOf, type Written } from '@/server/sources/desired/render/written';

/** For each built-in transformer, the field of a kustomization that does the same, and the transformer's own. */
const SHORTHANDS: Record<string, { field: string; from: string[]; isList?: true }> = {
  LabelTransformer: { field: 'commonLabels', from: ['labels'] },
  AnnotationsTransformer: { field: 'commonAnnotations', from: ['annotations'] },
  ImageTagTransformer: { field: 'images', from: ['imageTag'], isList: true },
  ReplicaCountTransformer: { field: 'replicas', from: ['replica'], isList: true },
  PatchTransformer: { field: 'patches', from: [], isList: true },
};

/** A transformer's settings as the kustomization that would do the same, with their own lines. */
export function asKustomization(settings: Written): Written[] {
  const { field, from = [], isList } = own(SHORTHANDS, new Field(settings.value).get('kind').string ?? '') ?? {};
  if (field === undefined) return [];
  const { file, value = null, lineOf } = partOf(settings, ...from);
  return [
    { file, value: { [field]: isList ? [value] : value }, lineOf: (steps) => lineOf(steps.slice(isList ? 2 : 1)) },
  ];
}
