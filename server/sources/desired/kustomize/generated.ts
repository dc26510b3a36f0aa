import { posix } from 'node:path';
import type { JsonObject } from '@/lib/k8s/json';
import type { FileTree } from '@/server/sources/desired/render/file-tree';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { manifestsIn } from '@/server/sources/desired/render/rendered';
import { textOf } from '@/server/sources/desired/render/written';
import { kustomizationIn } from './kustomization-files';

/** What Flux builds in a folder that has no kustomization: its YAML files at any depth, and the folders that have one. */
export function generatedKustomization(tree: FileTree, folder: string): JsonObject {
  const resourcesIn = (inner: string): string[] =>
    tree.list(inner).flatMap(({ name, isFolder }) => {
      const path = fromRoot(inner, name);
      if (isFolder) return kustomizationIn(tree, path) === undefined ? resourcesIn(path) : path;
      const file = /\.ya?ml$/.test(name) ? tree.file(path) : undefined;
      const { manifests = [], problems = [] } = file === undefined ? {} : manifestsIn(path, textOf(file));
      return manifests.length + problems.length > 0 ? path : [];
    });
  return { resources: resourcesIn(folder).map((path) => `./${posix.relative(`/${folder}`, `/${path}`)}`) };
}
