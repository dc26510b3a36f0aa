import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { HPA, SECRET } from '@/lib/k8s/kind-keys';
import { nestsTooDeep, parseRecord, TOO_DEEP } from '@/lib/k8s/nesting';
import { errorMessage } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import { MISSING_GRACE_MS } from '@/lib/store/rule-context';
import type { Topology } from '@/lib/store/topology';
import { withUsers } from './attribution';
import { autoscalerNote, isAutoscaling, scalersOf } from './autoscalers';
import { compare } from './compare/compare';
import type { Difference, Excuse } from './compare/difference';
import { lastApplied } from './last-applied';
import { Declarations, DESIRED, hasHandEdits, policyOf } from './declarations';
import { EXCUSE_NOTES, plainDifference } from './describe';
import { exceptUnapplied } from './failed-upgrade';
import { ToolIgnores } from './ignored/tool-ignores';
import { homeOf, originOf } from './origins';
import { placesOf } from './places';
import type { DriftPolicy } from './policy';
import { declarationOf, isDeclared, matchedSource, type Declaration } from './providers';
import { applierBeside, type Applier } from './restore/applier';
import { undeclaredNote } from './restore/notes';
import { recreateDeclared } from './restore/recreate';
import { restoreFields, type Drifted } from './restore/restore-fields';
import { REWRITE_NOTE, wasRewritten } from './rewrites';
import { SecretValues } from './secret-values';
import type { DriftResult, DeclarationSource, FieldDifference, FieldDrift, Restore } from './types';
import { isAccountedFor, isLeftAlone, isOfOtherRepository, isTransient, mayBeStray, undeclared } from './undeclared';
import { settleUnknown } from './unknown-values';

/** An object is listed under its first matching cause, so the causes that do not fail `check` come last. */
export const INCOMPARABLE: Partial<Record<Excuse, string>> = {
  'other-key': 'the digests were made under different keys',
  'other-version': 'the declaration is in another API version',
  'from-secret': 'a declared value comes from a Secret',
  generated: 'the chart makes up a value at each render, or looks it up in the cluster',
  masked: 'a declared value comes from a masked credential',
  unresolved: 'a variable has no known value',
  ciphertext: 'a declared value is encrypted with SOPS',
};

/** Compares one object at a time, as one viewer sees it. */
export class DriftComparer {
  constructor(private readonly topology: Topology) {}

  /**
   * Undefined when there is nothing to compare. An exception becomes the object's `failure`, and affects no other
   * object.
   */
  compare(id: ObjectId): DriftResult | undefined {
    try {
      return withUsers(this.topology, id, this.attempt(id));
    } catch (error) {
      return { ...blank(), failure: errorMessage(error) };
    }
  }

  /** The type of the declaration that the object is known to match, without comparing. */
  matchedSource(id: ObjectId): DeclarationSource['type'] | undefined {
    const summary = this.topology.get(id);
    return summary && !this.mayBeUndeclared(summary) ? matchedSource(this.topology.graph, id) : undefined;
  }

  private attempt(id: ObjectId): DriftResult | undefined {
    const { topology } = this;
    const summary = topology.get(id);
    const isCandidate = summary !== undefined && this.mayBeUndeclared(summary);
    if (!isCandidate && !(isDeclared(topology.graph, id) && topology.allows(id))) return undefined;
    const live = topology.storedBody(id);
    const declaration = declarationOf(topology, id, live);
    if (live === undefined) return declaration && this.absent(id, declaration);
    const annotation = declaration ? undefined : new Field(live).get('metadata', 'annotations', LAST_APPLIED).string;
    if (annotation?.trim() && parseRecord(annotation) === undefined) {
      const cause = nestsTooDeep(annotation) ? TOO_DEEP : 'it is no JSON object';
      return { ...blank(), failure: `its last-applied annotation cannot be read, as ${cause}` };
    }

    const isCompared = declaration !== undefined || hasHandEdits(live, policyOf(this.topology));
    const isUndeclared =
      isCandidate &&
      (declaration?.source.type ?? 'last-applied') === 'last-applied' &&
      !isAccountedFor(live) &&
      !isLeftAlone(live, topology) &&
      !isOfOtherRepository(live, topology);
    if (!isCompared && !isUndeclared) return undefined;
    const result = blank(declaration?.source);
    const isStray = isUndeclared && enterDrift(policyOf(this.topology), id, result, undeclared(live));
    if (isCompared) this.compareFields(id, live, declaration, result);
    if (isStray) result.restoreNote = [result.restoreNote ?? [], undeclaredNote(result.declaration)].flat().join(' ');
    return result;
  }

  private mayBeUndeclared(summary: Summary): boolean {
    const { namespace } = summary;
    return (
      namespace !== null &&
      this.topology.graph.index(Declarations).desired.declaresAllOf(namespace) &&
      mayBeStray(summary)
    );
  }

  private absent(id: ObjectId, declaration: Declaration): DriftResult {
    const { source, object, watchedAt = -Infinity } = declaration;
    const result = blank(source);
    const { kindKey, namespace } = parseId(id);
    if (isTransient(new Field(object))) return { ...result, hasRun: true };
    if (!this.topology.covers(kindKey, namespace)) return { ...result, isUnseen: true };
    if (declaration.afterFailure && !declaration.afterFailure.deployed) return result;
    if (!this.topology.cache.reached(watchedAt + MISSING_GRACE_MS)) return result;
    const difference: FieldDifference = { change: 'absent', managers: [] };
    if (source.type === 'file')
      difference.location = homeOf(declaration.origins) ?? { file: source.file, line: source.line };
    const hider = new ToolIgnores(this.topology, id, object).hidingAbsence();
    if (hider) return { ...result, ignored: [{ ...difference, ...hider }] };
    const policy = policyOf(this.topology);
    const release = declarationOf(this.topology, id, undefined, { recordsOnly: true })?.source;
    const likely = release ? undefined : this.likelyApplier(id, result);
    return enterAbsence(
      policy,
      id,
      result,
      difference,
      recreateDeclared(id, declaration, { release, likely }, policy.kubectlFlags),
    );
  }

  private compareFields(
    id: ObjectId,
    live: KubeObject,
    declaration: Declaration | undefined,
    result: DriftResult,
  ): void {
    const policy = policyOf(this.topology);
    const isSecret = parseId(id).kindKey === SECRET;
    const applied = declaration && declaration.source.type !== 'last-applied' ? lastApplied(live) : undefined;
    const schema = this.topology.graph.schemas.of(live);
    const drifted: Drifted[] = [];
    const secrets = new SecretValues(this.topology, live, schema.isBuiltIn);
    const isWhole = declaration?.source.type === 'file';
    const sides = { declared: declaration?.object, live, applied, isWhole, identify: secrets.identify };
    const rewriting = declaration && { topology: this.topology, id, live, declaration, isBuiltIn: schema.isBuiltIn };
    const ignores = new ToolIgnores(this.topology, id, live);
    const deployed = declaration?.afterFailure?.deployed;
    const found = compare(sides, schema, policy);
    const differences = deployed
      ? exceptUnapplied(found, compare({ ...sides, declared: deployed }, schema, policy))
      : found;
    for (const difference of settleUnknown(differences, declaration, this.topology, secrets)) {
      const plain = plainDifference(difference, declaration, isSecret);
      const origin = originOf(declaration?.origins ?? [], difference.place);
      if (origin) plain.location = origin;
      const autoscaler = this.scalingNote(id, difference);
      if (autoscaler !== undefined) {
        result.shown.push({ ...plain, excuse: 'autoscaler', note: autoscaler });
      } else if (difference.excuse) {
        // A field that Argo CD or Flux ignores, such as a chart's random password, need not be comparable.
        const hider = difference.excuse in INCOMPARABLE ? ignores.hiding(difference) : undefined;
        if (hider) result.ignored.push({ ...plain, ...hider });
        else result.shown.push({ ...plain, excuse: difference.excuse, note: EXCUSE_NOTES[difference.excuse] });
      } else if (rewriting && wasRewritten(difference, rewriting)) {
        result.shown.push({ ...plain, excuse: 'admission', note: REWRITE_NOTE });
      } else {
        const hider = ignores.hiding(difference);
        if (hider) result.ignored.push({ ...plain, ...hider });
        const drift = hider ? undefined : enterDrift(policy, id, result, plain);
        if (drift) drifted.push({ drift, difference });
      }
    }
    if (drifted.length === 0) return;
    result.places = placesOf(drifted, declaration?.origins);
    const source = result.declaration;
    const recorded =
      source.type === 'file' ? declarationOf(this.topology, id, live, { recordsOnly: true })?.object : undefined;
    const subject = { id, live, source, declared: declaration?.object, recorded, schema, policy };
    Object.assign(result, restoreFields({ ...subject, likelyApplier: () => this.likelyApplier(id, result) }, drifted));
  }

  private likelyApplier(id: ObjectId, result: DriftResult): Applier | undefined {
    if (result.declaration.type !== 'file') return undefined;
    this.topology.read(DESIRED);
    return applierBeside(id, this.topology.graph.index(Declarations).desired.beside(id), this.topology);
  }

  private scalingNote(id: ObjectId, { place, change }: Difference): string | undefined {
    if (place.trail !== '.spec.replicas') return undefined;
    const named = autoscalerNote(this.topology, id, place);
    const areSeen = scalersOf(this.topology, id).length > 0 || this.topology.covers(HPA, parseId(id).namespace);
    if (named !== undefined || areSeen) return named;
    // Even if autoscalers cannot be listed, their writes show in `managedFields`.
    if (place.ownership.owners.some(isAutoscaling)) return EXCUSE_NOTES.autoscaler;
    const isUnrecorded = change === 'added' && place.ownership.writers.length === 0;
    return isUnrecorded ? 'An autoscaler may have set the replicas; autoscalers cannot be listed here.' : undefined;
  }
}

export function blank(declaration: DeclarationSource = { type: 'none' }): DriftResult {
  return { declaration, fields: [], shown: [], ignored: [] };
}

/** Why the object, or a field that no rule ignores, could not be compared. */
export function whyIncomparable(
  policy: DriftPolicy,
  id: ObjectId,
  { failure, shown }: DriftResult,
): string | undefined {
  const excuses = shown.flatMap(({ excuse, field, managers }) =>
    excuse in INCOMPARABLE && !policy.ruleHiding(id, field, managers) ? excuse : [],
  );
  return failure ?? Object.entries(INCOMPARABLE).find(([excuse]) => excuses.includes(excuse as Excuse))?.[1];
}

/** Records a difference as drift and returns the entry, unless an ignore rule hides it. */
export function enterDrift(
  policy: DriftPolicy,
  id: ObjectId,
  result: DriftResult,
  difference: FieldDifference,
): FieldDrift | undefined {
  const { change, field, managers } = difference;
  const rule = policy.ruleHiding(id, field, managers);
  if (rule) {
    result.ignored.push({ ...difference, rule });
    return undefined;
  }
  const drift: FieldDrift = { id: ['drift', id, change, field].filter(Boolean).join(' '), ...difference };
  result.fields.push(drift);
  return drift;
}

/** Records an absent object as drift, with the command that recreates it. */
export function enterAbsence(
  policy: DriftPolicy,
  id: ObjectId,
  result: DriftResult,
  difference: FieldDifference,
  way: Restore,
): DriftResult {
  const drift = enterDrift(policy, id, result, difference);
  if (drift && way.restore !== undefined) drift.restore = way.restore;
  return drift ? { ...result, ...way } : result;
}
