// Decides on the differences at which the declared value is not known.
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';
import { holdsDigest, isDigest, keyIdOf } from '@/lib/k8s/redaction';
import { templateOf, unknownValue } from '@/lib/k8s/unknown-value';
import type { Topology } from '@/lib/store/topology';
import type { Difference } from './compare/difference';
import { Declarations, policyOf } from './declarations';
import type { Declaration } from './providers';

const VARIABLE = /\$\{[A-Za-z_][^}]*\}/g;
const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';
/** Flux drops a value's line breaks, so a longer one may be wrapped base64, whose digest would not match. */
const LONGEST_ONE_LINE = 63;

/** Compares a Secret's variable by digest where it can, and excuses what a chart's `lookup` may have decided. */
export function settleUnknown(
  differences: readonly Difference[],
  declaration: Declaration | undefined,
  topology: Topology,
): Difference[] {
  return differences.flatMap((difference): Difference[] => {
    const { change, place, excuse } = difference;
    if (excuse === 'from-secret') {
      const isSame = matchesSecret(place.declared, place.live, topology);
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

/** Undefined when it cannot be told. A viewer who may not read the Secret cannot test a guess this way. */
function matchesSecret(declared: Json | undefined, live: Json | undefined, topology: Topology): boolean | undefined {
  const { digest } = topology.graph.index(Declarations);
  const template = templateOf(declared);
  if (!digest || !template || typeof live === 'object' || live === undefined || holdsDigest(live)) return undefined;
  const [variable, ...others] = template.filter((part) => typeof part !== 'string');
  if (variable === undefined || others.some(({ secret, key }) => secret !== variable.secret || key !== variable.key))
    return undefined;
  const { secret, key } = variable;
  const stored = new Field(topology.storedBody(secret)).get('data', key).value;
  if (!isDigest(stored) || keyIdOf(stored) !== keyIdOf(digest(secret, key, ''))) return undefined;

  const text = String(live);
  const literals = template.filter((part) => typeof part === 'string');
  const length = (text.length - literals.join('').length) / (others.length + 1);
  const start = typeof template[0] === 'string' ? template[0].length : 0;
  const value = text.slice(start, start + length);
  const fits = template.map((part) => (typeof part === 'string' ? part : value)).join('') === text;
  // YAML takes the quotes and the space off a value that stands alone.
  const spellings = [value, `"${value}"`, `'${value}'`, `${value} `].flatMap((each) => [each, `${each}\n`]);
  if (fits && spellings.some((each) => digest(secret, key, each) === stored)) return true;
  // A number or a boolean has many spellings, and a longer text may have been folded or cut at a comment.
  return typeof live === 'string' && length <= LONGEST_ONE_LINE && !/\s/.test(text) ? false : undefined;
}
