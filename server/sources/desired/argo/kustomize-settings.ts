// What `kustomize edit` does with an Application's `kustomize` settings.
import { Field } from '@/lib/k8s/field';
import type { JsonObject } from '@/lib/k8s/json';
import { appended, recordsIn, replacedByName } from '@/server/sources/desired/kustomize/edits';

/** `expand` fills in Argo CD's build environment, such as `$ARGOCD_APP_NAME`. */
export function withArgoEdits(own: JsonObject, settings: Field, expand: (text: string) => string): JsonObject {
  const stated = new Field(own);
  const expanded = (map: Field): JsonObject =>
    Object.fromEntries(Object.entries(map.stringMap).map(([key, value]) => [key, expand(value)]));
  const labels = expanded(settings.get('commonLabels'));
  const annotations = settings.get('commonAnnotationsEnvsubst').isTrue
    ? expanded(settings.get('commonAnnotations'))
    : settings.get('commonAnnotations').stringMap;
  const isApart = settings.get('labelWithoutSelector').isTrue;
  const joined = (key: string, added: JsonObject): JsonObject =>
    Object.keys(added).length > 0 ? { [key]: { ...stated.get(key).stringMap, ...added } } : {};
  const images = settings
    .get('images')
    .strings.map((image) => imageEntry(expand(image), recordsIn(stated.get('images'))));
  const replicas = recordsIn(settings.get('replicas')).map(({ name, count }) => ({ name, count: Number(count) }));
  return {
    ...own,
    namespace: settings.get('namespace').string ?? own.namespace,
    images: replacedByName(own.images, images),
    replicas: replacedByName(own.replicas, replicas),
    labels: appended(
      own.labels,
      isApart ? [{ pairs: labels, includeTemplates: settings.get('labelIncludeTemplates').isTrue }] : [],
    ),
    ...joined('commonLabels', isApart ? {} : labels),
    ...joined('commonAnnotations', annotations),
  };
}

/** `[name=]image[:tag][@digest]`. A `*` keeps that part of the kustomization's own entry. */
function imageEntry(text: string, entries: readonly JsonObject[]): JsonObject {
  const [, old, image, newTag, digest] = /^(?:([^=]*)=)?(.*?)(?::([^:/@]*))?(?:@(.*))?$/s.exec(text) ?? [];
  const name = old ?? image;
  const earlier = entries.find((entry) => entry.name === name);
  const parts = Object.entries({ newName: old === undefined ? undefined : image, newTag, digest });
  return { name, ...Object.fromEntries(parts.map(([key, value]) => [key, value === '*' ? earlier?.[key] : value])) };
}
