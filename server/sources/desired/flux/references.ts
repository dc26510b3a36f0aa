// The ConfigMaps and Secrets that `substituteFrom` and `valuesFrom` name. A Secret's values are never at hand.
import { Field } from '@/lib/k8s/field';
import { objectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, SECRET } from '@/lib/k8s/kind-keys';
import { isEmptyDigest } from '@/lib/k8s/redaction';
import type { Inputs } from '@/server/sources/desired/render/inputs';
import { placeholder, withPlaceholders } from '@/server/sources/desired/render/placeholders';
import type { Variables } from './substitute';

/** Undefined when the object cannot be seen. One that is optional and provably absent has no keys. */
export function dataOf(reference: Field, namespace: string, inputs: Inputs): Record<string, string> | undefined {
  const isSecret = reference.get('kind').string === 'Secret';
  const id = objectId(isSecret ? SECRET : CONFIG_MAP, namespace, reference.get('name').string ?? '');
  const isOptional = reference.get('optional').isTrue;
  return inputs.ask((cluster) => {
    const object = new Field(cluster.get(id));
    if (!object.exists) return isOptional && cluster.isMissing(id) ? {} : undefined;
    const data = { ...object.get('data').stringMap, ...object.get('stringData').stringMap };
    if (!isSecret) return withPlaceholders(data);
    const hidden = (key: string): string =>
      isEmptyDigest(data[key]) ? '' : placeholder('from-secret', { secret: id, key });
    return Object.fromEntries(Object.keys(data).map((key) => [key, hidden(key)]));
  });
}

/** Undefined when Flux would substitute nothing, as it does without any variable. */
export function variablesOf(postBuild: Field, namespace: string, inputs: Inputs): Variables | undefined {
  const references = postBuild.get('substituteFrom').items();
  const sources = references.map((reference) => dataOf(reference, namespace, inputs));
  const known = new Map(
    [...sources, postBuild.get('substitute').stringMap].flatMap((data) => Object.entries(data ?? {})),
  );
  const isWhole = !sources.includes(undefined);
  if (isWhole && known.size === 0 && postBuild.get('substituteStrategy').string !== 'Always') return undefined;
  return (name) => known.get(name)?.replaceAll('\n', '') ?? (isWhole ? '' : placeholder('unresolved'));
}
