import type { DriftPolicy } from '@/lib/analysis/drift/policy';
import { Field } from '@/lib/k8s/field';
import { isRecord, own } from '@/lib/k8s/json';
import type { Writer } from '@/lib/k8s/managed-fields';
import { isHelm } from '@/lib/k8s/managers';
import { isDefault, isEmptySelector } from './defaults';
import type { Difference, Excuse } from './difference';
import { areSeveral, type FieldCursor } from './field-cursor';
import { isPlainList, pairItems } from './lists';
import { isApplier, isHandEdit, mainWriter } from './writers';

/** The labels and annotations that deployment tools add to the manifests that they apply. */
export const TOOL_MARK =
  /\.metadata\.(labels|annotations)\.(app\.kubernetes\.io\/(managed-by|instance)$|([\w.]+\.)?(helm\.sh|argoproj\.io|fluxcd\.io|k14s\.io|skaffold\.dev|tanka\.dev|config\.k8s\.io)\/|applyset\.kubernetes\.io\/)/;
/** Atomic lists to which admission commonly adds items. */
const ADMISSION_LIST =
  /\.(tolerations|affinity|envFrom|readinessGates|dnsConfig|sources|namespaceSelector|objectSelector)\b/;
/** All defaults of these fields are known, so any other addition is drift even without managedFields. */
const ACCESS_RULES = /^(NetworkPolicy\.spec|(Cluster)?Role\.rules|(Cluster)?RoleBinding\.subjects)\b/;

/** Classifies the live fields that the declaration lacks, by their field managers. */
export class Additions {
  private main?: { writer?: Writer };

  constructor(
    private readonly root: FieldCursor,
    private readonly isBuiltIn: boolean,
    private readonly policy: DriftPolicy,
    private readonly hasAnnotation: boolean,
    private readonly earlierAppliers: readonly Writer[],
  ) {}

  at(place: FieldCursor): Difference[] {
    const { live } = place;
    if (live === undefined || isDefault(place, this.isBuiltIn)) return [];
    const parts = partsOf(place);
    if (parts === undefined && Array.isArray(live) && live.length === 0) return [];
    if (parts === undefined || place.isItem) {
      const excuse = this.excuseFor(place);
      if (excuse === undefined) return [{ change: 'added', place }];
      if (TOOL_MARK.test(place.trail)) return [];
      // A person may have changed a sidecar that admission added.
      const edits = (parts ?? [])
        .flatMap((part) => this.at(part))
        .filter((inner) => this.isByHand(inner.place) && !inner.excuse);
      return [{ change: 'added', place, excuse }, ...edits];
    }
    const inner = parts.flatMap((part) => this.at(part));
    const isNewStruct = isRecord(live) && !place.isMap && place.step !== 'metadata' && this.isByHand(place);
    if (!isNewStruct || inner.some(({ excuse }) => excuse)) return inner;
    return areSeveral(
      inner.map((difference) => difference.place),
      'live',
    )
      ? [{ change: 'added', place }]
      : inner.map((only) => ({ ...only, holder: place }));
  }

  /** With no declaration: the fields that a person's tool has taken from the applier, or added. */
  handEdits(place: FieldCursor = this.root): Difference[] {
    const { ownership, live } = place;
    if (live === undefined || !ownership.writers.some((writer) => isHandEdit(writer, this.policy))) return [];
    const parts = partsOf(place);
    const isTaken = this.isByHand(place) && !ownership.writers.some(isApplier);
    if (parts?.length === 0) return [];
    const isWhole = parts === undefined || ownership.isUndivided;
    if (isTaken && (isWhole || place.isItem)) return [{ change: 'edited', place }];
    return isWhole ? [] : parts.flatMap((part) => this.handEdits(part));
  }

  private isByHand({ ownership }: FieldCursor): boolean {
    return ownership.owners.some((writer) => isHandEdit(writer, this.policy));
  }

  private excuseFor(place: FieldCursor): Excuse | undefined {
    if (this.isByHand(place) || this.wasScaledUnrecorded(place)) return undefined;
    const { owners } = place.ownership;
    const isController = owners.length > 0 && !owners.some((writer) => this.wroteTheObject(writer));
    if (!TOOL_MARK.test(place.trail)) {
      if (place.applied !== undefined || this.isForeignApply(place) || this.wasLeftBehind(place)) return undefined;
      if (!isController && (this.wasAppliedServerSide(place) || this.isLeftoverKey(place))) return undefined;
    }
    if (isController) return 'controller';
    if (this.root.ownership.writers.length > 0) return 'admission';
    return this.changesAccess(place) ? undefined : 'unattributed';
  }

  private changesAccess({ trail }: FieldCursor): boolean {
    return this.isBuiltIn && ACCESS_RULES.test(`${new Field(this.root.live).get('kind').string ?? ''}${trail}`);
  }

  private wroteTheObject(writer: Writer): boolean {
    return writer === this.mainWriter() || isHelm(writer.manager) || this.policy.isPersonsTool(writer.manager);
  }

  private mainWriter(): Writer | undefined {
    return (this.main ??= { writer: mainWriter(this.root.declared, this.root.ownership) }).writer;
  }

  /**
   * `managedFields` records a scale only if the replicas already had a manager, which a server-side apply may not
   * leave.
   */
  private wasScaledUnrecorded({ trail, ownership }: FieldCursor): boolean {
    const isUnowned = ownership.writers.length === 0 && this.root.ownership.writers.length > 0;
    return this.isBuiltIn && trail === '.spec.replicas' && isUnowned;
  }

  /** A second tool applied over this object, and no annotation records what it sent. */
  private isForeignApply({ ownership }: FieldCursor): boolean {
    const applier = ownership.owners.find(({ manager }) => manager === 'kubectl-client-side-apply');
    return applier !== undefined && applier !== this.mainWriter() && !this.hasAnnotation;
  }

  /**
   * Finds a field left by an earlier applier, which the new applier does not prune. Fields from admission do not count.
   */
  private wasLeftBehind({ ownership: { owners, isInherited }, trail }: FieldCursor): boolean {
    const isEarlier = owners.length > 0 && owners.every((writer) => this.earlierAppliers.includes(writer));
    return isEarlier && !isInherited && !ADMISSION_LIST.test(trail);
  }

  /** A server-side applier owns only what it sent, so this field came from another version of the manifest. */
  private wasAppliedServerSide(place: FieldCursor): boolean {
    const { owners, isInherited } = place.ownership;
    // The applier also owns a field that it sent as null and the server then filled in, such as a node port.
    const { parent, step } = place;
    if (typeof step === 'string' && isRecord(parent?.declared) && own(parent.declared, step) === null) return false;
    if (!owners.some((writer) => writer.operation === 'Apply' && this.wroteTheObject(writer))) return false;
    return !isInherited || (this.isBuiltIn && place.isItem && !ADMISSION_LIST.test(place.trail));
  }

  /** No apply ever removes a key that came from `stringData`. */
  private isLeftoverKey({ parent }: FieldCursor): boolean {
    const { kind, type } = new Field(this.root.live).stringMap;
    if (kind !== 'Secret' || parent?.trail !== '.data' || type === 'kubernetes.io/service-account-token') return false;
    // A Secret that is declared empty is meant to be filled by another program.
    return this.root.ownership.writers.length > 0 || new Field(parent.declared).keys.length > 0;
  }
}

/** The children of a map or list. Undefined for a value that cannot be split. */
function partsOf(place: FieldCursor): FieldCursor[] | undefined {
  if (isRecord(place.live)) return isEmptySelector(place, 'live') ? undefined : place.children();
  return Array.isArray(place.live) && !isPlainList(place) ? pairItems(place, () => false) : undefined;
}
