import type { Difference } from '@/lib/analysis/drift/compare/difference';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import type { IgnoredDifference } from '@/lib/analysis/drift/types';
import { Field } from '@/lib/k8s/field';
import type { ObjectId } from '@/lib/k8s/identity';
import { deepEqual, isRecord, type Json } from '@/lib/k8s/json';
import type { Topology } from '@/lib/store/topology';
import { compileJq, type Path } from './jq-paths';
import { toolRulesFor, type ToolRule } from './tool-rules';

type Hider = Pick<IgnoredDifference, 'rule' | 'by'>;
type Side = 'declared' | 'live';

/**
 * Applies a release's ignore rules to an object's differences. The rules are loaded only when there is a difference.
 */
export class ToolIgnores {
  private rules?: ToolRule[];

  constructor(
    private readonly topology: Topology,
    private readonly id: ObjectId,
    private readonly object: Json,
  ) {}

  hiding({ change, place }: Difference): Hider | undefined {
    for (const { by, pointers, jq, managers } of this.all()) {
      const manager = place.ownership.owners.find((owner) => managers.includes(owner.manager))?.manager;
      if (manager !== undefined && change !== 'removed') return { rule: { manager }, by };
      const field =
        pointers.find((pointer) => covers(place, () => [stepsOf(pointer)])) ??
        jq.find((expression) => covers(place, compileJq(expression) ?? (() => [])));
      if (field !== undefined) return { rule: { field }, by };
    }
    return undefined;
  }

  /** In Flux, an empty JSON pointer ignores the whole object, including its deletion. */
  hidingAbsence(): Hider | undefined {
    const by = this.all().find(({ pointers }) => pointers.includes(''))?.by;
    return by && { rule: { field: '' }, by };
  }

  /** The jq expressions that Driftmap does not support, and that therefore hide nothing. */
  unread(): { expression: string; by: string }[] {
    return this.all().flatMap(({ jq, by }) =>
      jq.filter((expression) => !compileJq(expression)).map((expression) => ({ expression, by: by.name })),
    );
  }

  private all(): ToolRule[] {
    return (this.rules ??= toolRulesFor(this.topology, this.id, new Field(this.object)));
  }
}

/** Parses a JSON pointer (RFC 6901). */
function stepsOf(pointer: string): Path {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/**
 * Like Argo CD and Flux, removes the paths from both sides and compares the rest. An item's index may differ by side.
 */
function covers(place: FieldCursor, pathsIn: (object: Json) => Path[]): boolean {
  const remainder = (side: Side): Json | undefined => {
    const own = place.lineage.map(({ step }) => String(typeof step === 'object' ? step[`${side}Index`] : step));
    const paths = pathsIn(place.root[side] ?? null)
      .map((path) => path.map(String))
      .filter((path) => path.slice(0, own.length).every((step, depth) => step === own[depth]));
    return paths.length > 0
      ? without(
          place[side],
          paths.map((path) => path.slice(own.length)),
        )
      : place[side];
  };
  const [declared, live] = [remainder('declared'), remainder('live')];
  // What the source no longer declares is not compared, whatever its live value.
  return deepEqual(declared, live) || (declared === undefined && place.declared !== undefined);
}

/** The value with the paths removed. Undefined if nothing is left. */
function without(value: Json | undefined, paths: readonly string[][]): Json | undefined {
  if (paths.length === 0) return value;
  if (paths.some(({ length }) => length === 0)) return undefined;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value)
    .map(
      ([key, item]) =>
        [
          key,
          without(
            item,
            paths.flatMap(([step, ...rest]) => (step === key ? [rest] : [])),
          ),
        ] as const,
    )
    .filter(([, item]) => item !== undefined);
  if (entries.length === 0) return undefined;
  return isRecord(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item ?? null);
}
