// Flux and Argo CD write their settings into the folder's own kustomization. Wrapping it in another would give
// different output.
import type { Field } from '@/lib/k8s/field';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { NotComparable } from '@/server/sources/desired/render/errors';
import type { FileTree } from '@/server/sources/desired/render/file-tree';
import { below } from '@/server/sources/desired/render/paths';
import { isPlaceholder } from '@/server/sources/desired/render/placeholders';

export function appended(list: Json | undefined, items: readonly Json[]): Json | undefined {
  return items.length === 0 ? list : [...(Array.isArray(list) ? list : []), ...items];
}

/** An `images` or `replicas` entry replaces the existing entry of the same name. */
export function replacedByName(list: Json | undefined, items: readonly JsonObject[]): Json | undefined {
  if (items.length === 0) return list;
  const result = Array.isArray(list) ? [...list] : [];
  for (const item of items) {
    const index = result.findIndex((other) => isRecord(other) && other.name === item.name);
    result[index < 0 ? result.length : index] = item;
  }
  return result;
}

export function recordsIn(list: Field): JsonObject[] {
  return list
    .items()
    .map(({ value }) => value)
    .filter(isRecord);
}

/** Applies the settings that Flux and Argo CD have in common. */
export function withCommonEdits(own: JsonObject, settings: Field, tree: FileTree, folder: string): JsonObject {
  const patches = recordsIn(settings.get('patches'));
  if (patches.some(({ patch }) => typeof patch === 'string' && isPlaceholder(patch))) {
    throw new NotComparable('one of its patches holds a value that is not known');
  }
  const components = settings.get('components').strings.filter((component) => {
    const path = below(folder, component);
    return !settings.get('ignoreMissingComponents').isTrue || (path !== undefined && tree.isFolder(path));
  });
  return {
    ...own,
    namePrefix: settings.get('namePrefix').string ?? own.namePrefix,
    nameSuffix: settings.get('nameSuffix').string ?? own.nameSuffix,
    patches: appended(own.patches, patches),
    components: appended(own.components, components),
  };
}
