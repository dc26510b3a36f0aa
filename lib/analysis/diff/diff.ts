import { Declarations } from '@/lib/analysis/drift/declarations';
import { unique } from '@/lib/k8s/collections';
import { fullName, isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { NAMESPACE, SERVICE_ACCOUNT } from '@/lib/k8s/kind-keys';
import { compareText, errorMessage } from '@/lib/k8s/text';
import type { Graph } from '@/lib/store/graph';
import { forbiddenNotes, labelled, maskingNotes, uncheckedOn } from './caveats';
import { differingFields } from './fields';
import { NeutralNames } from './neutral-names';
import { KeyedSide } from './pairing';
import { hasFullList, lacksCrd } from './sight';
import type { Snapshot, SnapshotObject } from './snapshot';
import type { Diff, DiffField, DiffReport } from './types';
import { workloadDiffers, workloadRow, type Outcome } from './workloads';

type Pair = { left: SnapshotObject; right: SnapshotObject; fields: DiffField[] };

/** Compares two snapshots. `graph` gives only the schemas and the settings. */
export function diff(left: Snapshot, right: Snapshot, graph: Graph): DiffReport {
  const differ = new Differ(left, right, graph);
  for (const key of differ.keys) differ.compare(key);
  return differ.report();
}

export function hasDifferences({ onlyLeft, onlyRight, different }: Diff): boolean {
  return onlyLeft.length + onlyRight.length + different.length > 0;
}

/** An incremental `diff`, so that the server can answer other requests between objects. */
export class Differ {
  readonly keys: readonly string[];
  private readonly left: KeyedSide;
  private readonly right: KeyedSide;
  private readonly names: NeutralNames;
  private readonly pairs: Pair[] = [];
  private readonly only = { left: [] as ObjectId[], right: [] as ObjectId[] };
  private readonly unpaired = { left: [] as ObjectId[], right: [] as ObjectId[] };
  private readonly outcomes = new Map<string, ReturnType<Outcome>>();
  private readonly failures: string[] = [];

  constructor(
    left: Snapshot,
    right: Snapshot,
    private readonly graph: Graph,
  ) {
    this.left = new KeyedSide(left);
    this.right = new KeyedSide(right);
    this.names = new NeutralNames([this.left, this.right]);
    this.keys = unique([...this.left.objects.keys(), ...this.right.objects.keys()]).sort(compareText);
  }

  compare(key: string): void {
    const [left, right] = [this.left.objects.get(key), this.right.objects.get(key)];
    if (left && right) this.comparePair(key, left, right);
    else if (left) this.enterSingle(key, left, 'left', this.right);
    else if (right) this.enterSingle(key, right, 'right', this.left);
  }

  report(): DiffReport {
    const [one, other] = [this.left.snapshot, this.right.snapshot];
    const [left, right] = [labelled(one.info, other.info), labelled(other.info, one.info)];
    const outcome: Outcome = (id, side) => {
      const { kindKey, namespace } = parseId(id);
      const isListed = hasFullList(side.snapshot.sight, kindKey, namespace);
      return this.outcomes.get(side.keyOf(id)) ?? (isListed ? 'same' : 'unseen');
    };
    const workloads = this.pairs.flatMap(
      (pair) =>
        workloadRow(
          { object: pair.left, side: this.left },
          { object: pair.right, side: this.right },
          pair.fields,
          outcome,
        ) ?? [],
    );
    const isEmpty = this.pairs.length + this.only.left.length + this.only.right.length === 0;
    return {
      left,
      right,
      onlyLeft: this.only.left,
      onlyRight: this.only.right,
      different: this.pairs
        .filter(({ fields }) => fields.length > 0)
        .map((pair) => ({ left: pair.left.id, right: pair.right.id, fields: pair.fields })),
      compared: this.pairs.length,
      workloads: workloads.sort((a, b) => Number(workloadDiffers(b)) - Number(workloadDiffers(a))),
      unpaired: this.unpaired,
      unchecked: unique([
        ...(isEmpty ? ['No object could be compared.'] : []),
        ...uncheckedOn(one, left.label, this.unpaired.right),
        ...uncheckedOn(other, right.label, this.unpaired.left),
        ...this.failures,
      ]),
      notes: [
        ...forbiddenNotes([
          { snapshot: one, label: left.label },
          { snapshot: other, label: right.label },
        ]),
        ...maskingNotes(this.pairs.map((pair) => pair.right)),
      ],
      categories: Object.fromEntries(
        [...one.objects, ...other.objects].map(({ id, category }) => [parseId(id).kindKey, category]),
      ),
    };
  }

  private comparePair(key: string, left: SnapshotObject, right: SnapshotObject): void {
    this.outcomes.set(key, 'same');
    // The default ServiceAccount is generated, but the pull secrets that are added to it reach every pod.
    if (left.isGenerated && right.isGenerated && !isOfKind(left.id, SERVICE_ACCOUNT)) return;
    const isScaled = this.left.isAutoscaled(left.id) || this.right.isAutoscaled(right.id);
    try {
      const fields = differingFields(
        this.names.of(left, this.left),
        this.names.of(right, this.right),
        this.graph.schemas.of(right.body),
        this.graph.index(Declarations).policy,
      ).filter(({ field }) => !isScaled || field !== 'spec.replicas');
      this.pairs.push({ left, right, fields });
      if (fields.length > 0) this.outcomes.set(key, 'differs');
    } catch (error) {
      this.outcomes.set(key, 'unseen');
      this.failures.push(`${fullName(right.id)} could not be compared: ${errorMessage(error)}`);
    }
  }

  private enterSingle(
    key: string,
    { id, body, isGenerated }: SnapshotObject,
    on: 'left' | 'right',
    other: KeyedSide,
  ): void {
    const { sight, info, objects } = other.snapshot;
    const { kindKey, namespace } = parseId(id);
    // A namespace dump seldom includes the Namespace object, but its content proves that the Namespace exists.
    const isImplied = kindKey === NAMESPACE && info.namespace !== undefined && objects.length > 0 && key !== id;
    if (isGenerated || other.hasOwned(key) || isImplied) return;
    const isAbsent =
      hasFullList(sight, kindKey, namespace && (info.namespace ?? namespace)) ||
      (!this.graph.schemas.of(body).isBuiltIn && lacksCrd(sight, kindKey));
    (isAbsent ? this.only : this.unpaired)[on].push(id);
    this.outcomes.set(key, isAbsent ? 'differs' : 'unseen');
  }
}
