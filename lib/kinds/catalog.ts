import { getOrCreate } from '@/lib/k8s/collections';
import type { KindKey } from '@/lib/k8s/identity';
import { withAnnotationReferences } from './annotation-references';
import { staleStatus } from './conditions';
import { CONFIGURATION_KINDS } from './configuration';
import { customKind } from './custom-kind';
import type { KindDefinition } from './definition';
import { INFRASTRUCTURE_KINDS } from './infrastructure';
import { NETWORKING_KINDS } from './networking';
import { OBSERVABILITY_KINDS } from './observability';
import { operatorKinds } from './operators/operator-kinds';
import { SECURITY_KINDS } from './security';
import { STORAGE_KINDS } from './storage';
import { VENDOR_KINDS, withFamilyRules } from './vendors';
import { WORKLOADS_KINDS } from './workloads';

/** The kinds that have code of their own, and not only a row in an operator's table. */
export const CODED_KINDS: readonly KindDefinition[] = [
  ...WORKLOADS_KINDS,
  ...NETWORKING_KINDS,
  ...STORAGE_KINDS,
  ...CONFIGURATION_KINDS,
  ...SECURITY_KINDS,
  ...INFRASTRUCTURE_KINDS,
  ...OBSERVABILITY_KINDS,
  ...VENDOR_KINDS,
]
  .map(withAnnotationReferences)
  .map(neverGreenWhenStale);

export const KNOWN_KINDS: readonly KindDefinition[] = [
  ...CODED_KINDS,
  ...operatorKinds(CODED_KINDS).map(neverGreenWhenStale),
];

/**
 * Never reports converged while `observedGeneration` lags. Applied to all kinds, since any may gain that field in a new
 * release.
 */
function neverGreenWhenStale(definition: KindDefinition): KindDefinition {
  const { health } = definition;
  if (health === undefined) return definition;
  return {
    ...definition,
    health: (object) => {
      const result = health(object);
      return result.state === 'converged' ? (staleStatus(object) ?? result) : result;
    },
  };
}

/** The definition of a kind that is not among `known`. */
export function unlistedKind(key: KindKey, known: readonly KindDefinition[]): KindDefinition {
  return withFamilyRules(customKind(key, known));
}

/** Gives every kind a definition: its own where it has one, else the generic one. */
export class KindCatalog {
  private known: ReadonlyMap<KindKey, KindDefinition>;
  private readonly custom = new Map<KindKey, KindDefinition>();

  constructor(
    public definitions: readonly KindDefinition[] = KNOWN_KINDS,
    private defineCustom = (key: KindKey): KindDefinition => unlistedKind(key, definitions),
  ) {
    this.known = new Map(definitions.map((definition) => [definition.key, definition]));
  }

  /**
   * Replaces the definitions with another catalog's. They may differ only in deadlines, since summaries are not
   * rebuilt.
   */
  become({ definitions, known, defineCustom }: KindCatalog): void {
    [this.definitions, this.known, this.defineCustom] = [definitions, known, defineCustom];
    this.custom.clear();
  }

  find(key: KindKey): KindDefinition | undefined {
    return this.known.get(key);
  }

  get(key: KindKey): KindDefinition {
    return this.known.get(key) ?? getOrCreate(this.custom, key, () => this.defineCustom(key));
  }
}
