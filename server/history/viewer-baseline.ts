import { Baseline } from '@/lib/analysis/drift/baselines/baseline';
import { objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE } from '@/lib/k8s/kind-keys';
import { incarnationFor, type Scope } from '@/lib/k8s/scope';
import type { Summary } from '@/lib/kinds/definition';

/** Cached by baseline and scope, since drift from a baseline is cached by the baseline object's identity. */
const cache = new WeakMap<Baseline, WeakMap<Scope, Baseline>>();

/** The baseline without the objects from before the viewer's namespaces were deleted and made again. */
export function baselineWithin(whole: Baseline, scope: Scope): Baseline {
  if (!scope.incarnations?.size) return whole;
  const known = cache.get(whole) ?? new WeakMap<Scope, Baseline>();
  const baseline = known.get(scope) ?? new ViewerBaseline(whole, scope);
  cache.set(whole, known.set(scope, baseline));
  return baseline;
}

/** A hidden object reads as one that never existed, so that its name cannot be probed for. */
class ViewerBaseline extends Baseline {
  constructor(
    private readonly whole: Baseline,
    private readonly scope: Scope,
  ) {
    super(whole.info, whole.graph);
  }

  override get(id: ObjectId): Summary | undefined {
    return this.isFormer(id) ? undefined : this.whole.get(id);
  }

  override lacks(id: ObjectId): boolean {
    const { kindKey, namespace } = parseId(id);
    return this.isFormer(id) ? this.graph.coverage.isSynced(kindKey, namespace) : this.whole.lacks(id);
  }

  override ownedIds(): ObjectId[] {
    return this.whole.ownedIds().filter((id) => !this.isFormer(id));
  }

  override hadOwner(id: ObjectId): boolean {
    return !this.isFormer(id) && this.whole.hadOwner(id);
  }

  private isFormer(id: ObjectId): boolean {
    const { kindKey, namespace } = parseId(id);
    const present = incarnationFor(this.scope, kindKey, namespace);
    if (present === undefined || namespace === null) return false;
    const savedUid = this.graph.get(objectId(NAMESPACE, null, namespace))?.uid;
    if (savedUid !== undefined && savedUid !== (present.uid ?? savedUid)) return true;
    return (this.graph.get(id)?.createdAt ?? this.info.at) < present.createdAt;
  }
}
