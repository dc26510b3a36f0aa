import { withUsers } from '@/lib/analysis/drift/attribution';
import { autoscalerNote } from '@/lib/analysis/drift/autoscalers';
import { compare } from '@/lib/analysis/drift/compare/compare';
import { wholeAddition, type Difference } from '@/lib/analysis/drift/compare/difference';
import { blank, enterAbsence, enterDrift } from '@/lib/analysis/drift/comparer';
import { policyOf } from '@/lib/analysis/drift/declarations';
import { EXCUSE_NOTES, plainDifference } from '@/lib/analysis/drift/describe';
import { placesOf } from '@/lib/analysis/drift/places';
import { declarationOf } from '@/lib/analysis/drift/providers';
import { undeclaredNote } from '@/lib/analysis/drift/restore/notes';
import { restoreFields, type Drifted } from '@/lib/analysis/drift/restore/restore-fields';
import type { DriftResult, FieldDifference, FieldDrift } from '@/lib/analysis/drift/types';
import { undeclared } from '@/lib/analysis/drift/undeclared';
import type { KubeObject, ObjectId } from '@/lib/k8s/identity';
import { CRD, SECRET } from '@/lib/k8s/kind-keys';
import { errorMessage } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Topology } from '@/lib/store/topology';
import type { Baseline } from './baseline';
import { restoreSaved } from './restore';
import { comesByItself, goesByItself, isBookkeeping, isTopLevel } from './routine';

const BOOKKEEPING_NOTE = 'The cluster or a controller keeps this up to date.';

/** Compares one object at a time with a baseline, as one viewer sees it. */
export class BaselineComparer {
  constructor(
    private readonly baseline: Baseline,
    private readonly topology: Topology,
  ) {}

  /** Undefined when the baseline knows nothing about the object. */
  compare(id: ObjectId): DriftResult | undefined {
    try {
      return withUsers(this.topology, id, this.attempt(id));
    } catch (error) {
      return { ...this.blank(), failure: errorMessage(error) };
    }
  }

  private attempt(id: ObjectId): DriftResult | undefined {
    const { baseline, topology } = this;
    const [then, now] = [baseline.get(id), topology.get(id)];
    const subject = then ?? now;
    if (!subject || !topology.allows(id) || !isTopLevel(subject, topology)) return undefined;
    const [saved, live] = [then && baseline.graph.body(id), topology.storedBody(id)];
    if (saved && live) return this.compared(subject, saved, live);
    if (saved) return this.removed(subject, saved);
    return live && baseline.lacks(id) ? this.added(subject, live) : undefined;
  }

  private added(summary: Summary, live: KubeObject): DriftResult | undefined {
    if (comesByItself(summary, live, policyOf(this.topology))) return undefined;
    const result = this.blank();
    if (this.enter(summary.id, result, undeclared(live))) result.restoreNote = undeclaredNote(result.declaration);
    return result;
  }

  private removed(summary: Summary, saved: KubeObject): DriftResult | undefined {
    const { id, kindKey, namespace } = summary;
    const { baseline, topology } = this;
    const { graph } = topology;
    const policy = policyOf(this.topology);
    if (goesByItself(summary, saved, policy)) return undefined;
    const isKindGone =
      baseline.graph.schemas.isDefinedByCrd(kindKey) &&
      !graph.schemas.isDefinedByCrd(kindKey) &&
      topology.covers(CRD, null);
    const result = this.blank();
    if (!isKindGone && !topology.covers(kindKey, namespace)) return { ...result, isUnseen: true };
    const declared = declarationOf(topology, id, undefined, { recordsOnly: true })?.object;
    const sinceSaved = declared ? compare({ declared, live: saved }, graph.schemas.of(saved), policy) : [];
    const origin = { source: result.declaration, isContested: sinceSaved.some(({ change }) => change === 'changed') };
    const absence: FieldDifference = { change: 'absent', managers: [], baseline: baseline.info.name };
    return enterAbsence(policy, id, result, absence, restoreSaved(id, saved, origin, policy.kubectlFlags));
  }

  private compared({ id, kindKey }: Summary, saved: KubeObject, live: KubeObject): DriftResult {
    const policy = policyOf(this.topology);
    const result = this.blank();
    const schema = this.topology.graph.schemas.of(live);
    const drifted: Drifted[] = [];
    // A baseline includes server defaults, so every added field counts as applied and none is attributed to admission.
    const differences = compare({ declared: saved, live, applied: live }, schema, policy);
    for (const difference of new Map(differences.map(wholeAddition).map((each) => [each.place.field, each])).values()) {
      const plain = plainDifference(difference, undefined, kindKey === SECRET);
      const show = (excuse: NonNullable<Difference['excuse']>, note: string): unknown =>
        result.shown.push({ ...plain, baseline: this.baseline.info.name, excuse, note });
      const scaling =
        difference.place.trail === '.spec.replicas' ? autoscalerNote(this.topology, id, difference.place) : undefined;
      if (scaling !== undefined) show('autoscaler', scaling);
      else if (difference.excuse) show(difference.excuse, EXCUSE_NOTES[difference.excuse]);
      else if (isBookkeeping(difference, saved, policy)) show('controller', BOOKKEEPING_NOTE);
      else {
        const drift = this.enter(id, result, plain);
        if (drift) drifted.push({ drift, difference });
      }
    }
    if (drifted.length === 0) return result;
    const recorded = declarationOf(this.topology, id, live, { recordsOnly: true })?.object;
    const subject = { id, live, source: result.declaration, declared: saved, recorded, schema, policy };
    return { ...result, ...restoreFields(subject, drifted), places: placesOf(drifted) };
  }

  private enter(id: ObjectId, result: DriftResult, plain: FieldDifference): FieldDrift | undefined {
    return enterDrift(policyOf(this.topology), id, result, { ...plain, baseline: this.baseline.info.name });
  }

  private blank(): DriftResult {
    return blank({ type: 'baseline', name: this.baseline.info.name });
  }
}
