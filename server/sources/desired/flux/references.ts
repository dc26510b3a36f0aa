// The ConfigMaps and Secrets that `substituteFrom` and `valuesFrom` name. A placeholder stands for a Secret's value.
import { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, type ObjectId } from '@/lib/k8s/identity';
import { CONFIG_MAP, SECRET } from '@/lib/k8s/kind-keys';
import { isEmptyDigest } from '@/lib/k8s/redaction';
import type { Cluster, Inputs } from '@/server/sources/desired/render/inputs';
import { placeholder, withPlaceholders } from '@/server/sources/desired/render/placeholders';
import type { RenderContext } from '@/server/sources/desired/render/rendered';
import type { Variables } from './substitute';

type SecretData = Map<ObjectId, Record<string, string>>;

export function referredId(reference: Field, namespace: string): ObjectId {
  const { kind, name = '' } = reference.stringMap;
  return objectId(kind === 'Secret' ? SECRET : CONFIG_MAP, namespace, name);
}

/** Undefined if the object is not visible. An optional object that is provably absent gives no keys. */
export function dataOf(reference: Field, namespace: string, inputs: Inputs): Record<string, string> | undefined {
  const id = referredId(reference, namespace);
  const isSecret = isOfKind(id, SECRET);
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

/** Undefined when there are no variables, since Flux then skips substitution entirely. */
export function variablesOf(
  postBuild: Field,
  namespace: string,
  inputs: Inputs,
  secrets?: SecretData,
): Variables | undefined {
  const references = postBuild.get('substituteFrom').items();
  const sources = references.map(
    (reference) => secrets?.get(referredId(reference, namespace)) ?? dataOf(reference, namespace, inputs),
  );
  const known = new Map(
    [...sources, postBuild.get('substitute').stringMap].flatMap((data) => Object.entries(data ?? {})),
  );
  const isWhole = !sources.includes(undefined);
  if (isWhole && known.size === 0 && postBuild.get('substituteStrategy').string !== 'Always') return undefined;
  return (name) => known.get(name)?.replaceAll('\n', '') ?? (isWhole ? '' : placeholder('unresolved'));
}

/** The real values of those Secrets of `substituteFrom` that can be read. */
export async function secretsOf(
  postBuild: Field,
  namespace: string,
  { inputs, readSecret }: RenderContext,
): Promise<SecretData> {
  const secrets: SecretData = new Map();
  for (const id of postBuild.itemsAt('substituteFrom').map((reference) => referredId(reference, namespace))) {
    // Reading the digests registers a dependency, so the release is rendered again when a value changes.
    const digests = (cluster: Cluster): unknown[] =>
      ['data', 'stringData'].flatMap((key) => cluster.live(id)?.[key] ?? []);
    const values = isOfKind(id, SECRET) && inputs.ask(digests).length > 0 ? await readSecret(id) : undefined;
    if (values) secrets.set(id, values);
  }
  return secrets;
}
