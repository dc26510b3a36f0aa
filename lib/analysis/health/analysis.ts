// What an analysis registers. `Db` is always a ClusterView, which imports this file.
import type { ObjectId } from '@/lib/k8s/identity';
import type { Problem } from '@/lib/k8s/source-event';
import type { Severity } from '@/lib/k8s/vocabulary';
import type { Finding } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import type { EdgePlugin } from '@/lib/store/computed-edges';

/** A finding without its id, rule and severity, which are added for it. */
export type Observation = Pick<Finding, 'object' | 'message' | 'field' | 'declared' | 'live' | 'related' | 'since'> & {
  /** Tells apart several observations on one object and field. */
  key?: string;
};

/** What was asked for. A rule needs it only to save work. */
export type Focus = {
  /** Empty for all. */
  namespaces: readonly string[];
  includeSystem: boolean;
};

export type RuleOf<Db> = {
  /** The `rule` of its findings. */
  id: string;
  /** The highest that its findings have. */
  severity: Severity;
  /** A heading: "Pods that no NetworkPolicy covers". */
  title: string;
  /** One sentence on what it means, and one on what to do. */
  summary: string;
  help: string;
  /**
   * `object`: its findings are their object's own, and mark its card. `cluster`: it runs after those, and may read them.
   * Both make incidents. `posture`: it runs only when asked for, and never needs attention.
   */
  level: 'object' | 'cluster' | 'posture';
  /** Absent for a rule that the kinds' own definitions raise. */
  find?(db: Db, focus: Focus): readonly (Observation | Finding)[];
  /** Why finding nothing may prove nothing: what the rule could not see. */
  caveats?(db: Db, focus: Focus): string[];
};

export type AnalysisOf<Db> = EdgePlugin & {
  rules?: readonly RuleOf<Db>[];
  /** Nodes that are no API objects, and yet have a state and edges of their own: Helm releases. */
  impliedNodes?: {
    ids(db: Db): readonly ObjectId[];
    describe(db: Db, id: ObjectId): Pick<Summary, 'health' | 'line'> | undefined;
  };
  /** Creates its eager tables, so that they are filled in slices before an answer needs them. */
  prepare?(db: Db): void;
  /** What it was asked to check and could not. */
  problems?(db: Db): readonly Problem[];
};

export function findingsBy<Db>(db: Db, rules: readonly RuleOf<Db>[], level: RuleOf<Db>['level']): Finding[] {
  return rules
    .filter((rule) => rule.level === level)
    .flatMap(
      (rule) => rule.find?.(db, { namespaces: [], includeSystem: true }).map((each) => findingOf(rule, each)) ?? [],
    );
}

export function findingOf<Db>({ id: rule, severity, level }: RuleOf<Db>, found: Observation | Finding): Finding {
  if ('id' in found) return found;
  const { key, ...observation } = found;
  const id = [rule, found.object, found.field, key].filter(Boolean).join(' ');
  return { id, rule, severity, ...(level === 'posture' && { posture: true }), ...observation };
}
