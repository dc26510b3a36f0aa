import type { Declaration } from '@/lib/analysis/drift/providers';
import type { DeclarationSource, Restore } from '@/lib/analysis/drift/types';
import { Field } from '@/lib/k8s/field';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { isRecord, type JsonObject } from '@/lib/k8s/json';
import { SECRET } from '@/lib/k8s/kind-keys';
import { holdsUnknown } from '@/lib/k8s/unknown-value';
import type { Applier } from './applier';
import { isSafeToName, sendObject, setManagers, type Target } from './commands';
import { holdsMask } from './json-patch';
import { placeholder } from './managed-fields';
import { absentNote } from './notes';

/** The command that recreates a declared object under its applier's name. `release` is a release that lists it. */
export function recreateDeclared(
  id: ObjectId,
  { object, source }: Declaration,
  { release, likely }: { release?: Declaration['source']; likely?: Applier },
  flags: readonly string[],
): Restore {
  const stated = new Field(object).get('metadata');
  const { uid, resourceVersion, managedFields, ...kept } = isRecord(stated.value) ? stated.value : {};
  const metadata: JsonObject = { ...kept, namespace: parseId(id).namespace ?? undefined };
  if (release?.type === 'helm') {
    metadata.labels = { ...stated.get('labels').stringMap, 'app.kubernetes.io/managed-by': 'Helm' };
    metadata.annotations = {
      ...stated.get('annotations').stringMap,
      'meta.helm.sh/release-name': release.release,
      'meta.helm.sh/release-namespace': release.namespace,
    };
  }
  const applier = likely ?? { manager: release?.type === 'helm' ? 'helm' : 'kubectl', isServerSide: true };
  return recreate(id, { ...object, metadata }, { source, applier }, flags);
}

/** If the applier is unknown, the fields are left without a manager, so that any applier can take them. */
export function recreate(
  id: ObjectId,
  object: JsonObject,
  origin: { source: DeclarationSource; applier?: Applier },
  flags: readonly string[],
): Restore {
  const target: Target = { id, apiVersion: new Field(object).get('apiVersion').string ?? '', flags };
  if (parseId(id).kindKey === SECRET) return { restoreNote: absentNote('secret', origin) };
  if (holdsUnknown(object)) return { restoreNote: absentNote('incomparable', origin) };
  if (holdsMask(object)) return { restoreNote: absentNote('masked', origin) };
  if (!isSafeToName(target)) return { restoreNote: absentNote('unsafe-name', origin) };
  const { applier } = origin;
  if (applier === undefined) {
    const disown = setManagers(target, [placeholder(target.apiVersion)]);
    return { restore: `${sendObject(target, object, ['create'])} && ${disown}` };
  }
  const verb = applier.isServerSide ? ['apply', '--server-side'] : ['create'];
  return { restore: sendObject(target, object, [...verb, `--field-manager=${applier.manager}`]) };
}
