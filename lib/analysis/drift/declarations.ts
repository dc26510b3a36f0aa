import { HelmIndex } from '@/lib/analysis/releases/helm-index';
import { DECODED_RELEASE, LAST_APPLIED } from '@/lib/k8s/declaration';
import { kindKeyOf, type KindKey, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { isRecord } from '@/lib/k8s/json';
import { NODE } from '@/lib/k8s/kind-keys';
import { Ownership } from '@/lib/k8s/managed-fields';
import type { KindCatalog } from '@/lib/kinds/catalog';
import { isApplier, isHandEdit } from './compare/writers';
import { DesiredIndex } from './desired-index';
import { DriftPolicy, type DriftOptions } from './policy';

/** All that is declared, beside the graph. It holds candidates only; a viewer's scope decides which count. */
export class Declarations {
  readonly policy: DriftPolicy;
  readonly desired: DesiredIndex;
  readonly helm: HelmIndex;
  /** The objects that carry their own evidence: a last-applied annotation, or hand edits beside an applier. */
  readonly selfDeclared = new Set<ObjectId>();

  constructor(catalog: KindCatalog, options?: DriftOptions) {
    this.policy = new DriftPolicy(options);
    this.desired = new DesiredIndex(catalog);
    this.helm = new HelmIndex(catalog);
  }

  /** Whether there is anything to compare the object with. Most pods have nothing, and are never parsed for drift. */
  concern(id: ObjectId): boolean {
    return this.selfDeclared.has(id) || this.desired.has(id) || this.helm.has(id);
  }

  ids(): ObjectId[] {
    return [...this.selfDeclared, ...this.desired.ids(), ...this.helm.ids()];
  }

  /** Every place where a declaration that may be meant for this id may be meant instead. */
  candidateIdsWith(id: ObjectId): ObjectId[] {
    const manifests = [...this.desired.at(id), ...this.helm.at(id).flatMap((record) => record.manifests.get(id) ?? [])];
    return manifests.flatMap(({ candidateIds }) => candidateIds);
  }

  /**
   * Takes note of an object that came, changed or went, and returns the others that it declares or declared.
   * `watchedAt` gives the time if the object is news rather than part of a first list.
   */
  follow(
    id: ObjectId,
    object: KubeObject | undefined,
    watchedAt: (kind: KindKey, namespace: string | null) => number | undefined,
  ): ObjectId[] {
    if (object && this.carriesEvidence(object)) this.selfDeclared.add(id);
    else this.selfDeclared.delete(id);
    if (object?.[DECODED_RELEASE] === undefined) return this.helm.remove(id);
    const at = watchedAt(kindKeyOf(object.apiVersion, object.kind), object.metadata.namespace ?? null);
    return [...this.helm.remove(id), ...this.helm.add(id, object[DECODED_RELEASE], at)];
  }

  private carriesEvidence(object: KubeObject): boolean {
    const { annotations, managedFields } = object.metadata;
    if (isRecord(annotations) && LAST_APPLIED in annotations) return true;
    // This runs for every pod, so the names are looked at before anything is built.
    const byTool = (entry: unknown): boolean =>
      isRecord(entry) && typeof entry.manager === 'string' && this.policy.isPersonsTool(entry.manager);
    return Array.isArray(managedFields) && managedFields.some(byTool) && hasHandEdits(object, this.policy);
  }
}

/** A Node is nobody's manifest, though agents apply parts of it, and cordoning or labelling one is routine. */
export function hasHandEdits(object: KubeObject, policy: DriftPolicy): boolean {
  if (kindKeyOf(object.apiVersion, object.kind) === NODE) return false;
  const { writers } = Ownership.of(object);
  return writers.some(isApplier) && writers.some((writer) => isHandEdit(writer, policy));
}
