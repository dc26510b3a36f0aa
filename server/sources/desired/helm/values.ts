import { isRecord, own, type Json, type JsonObject } from '@/lib/k8s/json';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import { isPlaceholder } from '@/server/sources/desired/render/placeholders';
import { parseDocuments } from '@/server/platform/text/documents';

/** Merges as Helm does: maps key by key, while any other value is replaced. */
export function mergedValues(weaker: JsonObject, stronger: JsonObject): JsonObject {
  const merged = Object.entries(stronger).map(([key, value]): [string, Json | undefined] => {
    const earlier = own(weaker, key);
    return [key, isRecord(earlier) && isRecord(value) ? mergedValues(earlier, value) : value];
  });
  return { ...weaker, ...Object.fromEntries(merged) };
}

/** Parses values that a release or a ConfigMap gives as a map or as a YAML string. */
export function valuesIn(given: Json | undefined): JsonObject {
  if (typeof given !== 'string') return isRecord(given) ? given : {};
  if (isPlaceholder(given)) throw new NotComparable('its values hold something that is not known');
  const [document] = parseDocuments(given);
  if (document && 'cause' in document) throw new RenderError(`line ${document.line} of its values: ${document.cause}`);
  return isRecord(document?.value) ? document.value : {};
}
