import { matcherOf } from '@/lib/analysis/drift/policy';
import { globPattern } from '@/lib/k8s/glob';
import type { ObjectId } from '@/lib/k8s/identity';
import { deepEqual } from '@/lib/k8s/json';
import type { Problem } from '@/lib/k8s/source-event';
import type { Finding } from '@/lib/k8s/wire';
import type { Graph } from '@/lib/store/graph';
import type { AcceptRule } from './settings';

/** The cache key that is invalidated when any acceptance changes. */
export const ACCEPTANCES = Symbol('acceptances');

/** One finding that a person accepted on a page. `at` and `until` are RFC 3339, and `until` may be a date. */
export type Acceptance = { finding: string; object: ObjectId; reason: string; by?: string; at: string; until?: string };

/** `digest` is a hash of the accepted value. The API never returns it. */
export type StoredAcceptance = Acceptance & { digest: string };

export type InForce = { rules: readonly AcceptRule[]; stored: readonly StoredAcceptance[] };

/** The acceptances in force. The server removes expired ones by the wall clock, even for a dump. */
export class Acceptances {
  stored: ReadonlyMap<string, StoredAcceptance> = new Map();
  /** The mistake that keeps the current `driftmap.yaml` from being applied. */
  settingsProblem?: Problem;
  private inForce: InForce = { rules: [], stored: [] };
  private matchers: { rule: AcceptRule; matches: (finding: Finding) => boolean }[] = [];

  constructor(private readonly graph: Graph) {}

  get isEmpty(): boolean {
    return this.stored.size + this.matchers.length === 0;
  }

  ruleFor(finding: Finding): AcceptRule | undefined {
    return this.matchers.find(({ matches }) => matches(finding))?.rule;
  }

  replace(inForce: InForce): void {
    if (deepEqual(inForce, this.inForce)) return;
    this.inForce = inForce;
    this.stored = new Map(inForce.stored.map((each) => [each.finding, each]));
    this.matchers = inForce.rules.map((rule) => {
      const [ids, isPlace] = [globPattern([rule.rule ?? '*']), matcherOf(rule)];
      return { rule, matches: ({ rule: id, object, field }) => ids.test(id) && isPlace(object, field, []) };
    });
    this.graph.invalidate(ACCEPTANCES);
    this.graph.announce({ type: 'input', input: ACCEPTANCES, ids: [] });
  }
}
