// Resolves the differences whose declared value is unknown.
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { unknownValue } from '@/lib/k8s/unknown-value';
import type { Topology } from '@/lib/store/topology';
import type { Difference } from './compare/difference';
import { policyOf } from './declarations';
import type { Declaration } from './providers';
import type { SecretValues } from './secret-values';

const VARIABLE = /\$\{[A-Za-z_][^}]*\}/g;
const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';

/** Compares a Secret's variable by digest where it can, and excuses what a chart's `lookup` may have decided. */
export function settleUnknown(
  differences: readonly Difference[],
  declaration: Declaration | undefined,
  topology: Topology,
  secrets: SecretValues,
): Difference[] {
  return differences.flatMap((difference): Difference[] => {
    const { change, place, excuse } = difference;
    if (excuse === 'from-secret') {
      const isSame = secrets.matches(place);
      return isSame === undefined ? [difference] : isSame ? [] : [{ change, place }];
    }
    if (excuse !== undefined || !declaration?.usesLookup) return [difference];
    const isByHand = place.ownership.owners.some(({ manager }) => policyOf(topology).isPersonsTool(manager));
    return [isByHand ? difference : { ...difference, excuse: 'generated' }];
  });
}

/**
 * For a plain manifest of an object that Flux applies. Its Kustomization is not known, so a `${VAR}` that the live
 * object no longer holds was substituted with an unknown value.
 */
export function withUnresolvedVariables(declared: JsonObject, live: KubeObject | undefined): JsonObject {
  const metadata = new Field(live).get('metadata');
  const isFluxApplied =
    metadata.get('labels', 'kustomize.toolkit.fluxcd.io/name').exists ||
    metadata
      .get('managedFields')
      .items()
      .some((entry) => entry.get('manager').string === 'kustomize-controller');
  const isOptedOut = ['labels', 'annotations'].some(
    (map) => new Field(declared).get('metadata', map, SUBSTITUTE).string === 'disabled',
  );
  if (live === undefined || !isFluxApplied || isOptedOut) return declared;
  const liveText = JSON.stringify({ ...live, metadata: { ...live.metadata, managedFields: undefined } });
  const wasSubstituted = (text: string): boolean =>
    (text.match(VARIABLE) ?? []).some(
      (variable) => text.includes(`$${variable}`) || !liveText.includes(JSON.stringify(variable).slice(1, -1)),
    );
  const visit = (value: Json | undefined): Json | undefined => {
    if (typeof value === 'string') return wasSubstituted(value) ? unknownValue('unresolved') : value;
    if (Array.isArray(value)) return value.map((item) => visit(item) ?? null);
    if (!isRecord(value)) return value;
    if (Object.keys(value).some(wasSubstituted)) return unknownValue('unresolved');
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item)]));
  };
  return visit(declared) as JsonObject;
}
