// The shape of an operator's table. Every path is a JSONPath, in which `[]` stands for each item of a list.
import type { EdgeType } from '@/lib/k8s/edge-types';
import type { Category, State } from '@/lib/k8s/vocabulary';
import type { Relationship, Role } from '@/lib/kinds/definition';

export type OperatorTable = {
  /** The API groups that serve these kinds. With several, a reference from one may resolve in any. */
  groups: readonly string[];
  category: Category;
  kinds: Readonly<Record<string, KindRow>>;
};

export type KindRow = {
  /** Two sentences for the inspector. */
  about: string;
  category?: Category;
  clusterScoped?: true;
  role?: Role;
  /** The paths of the values on its card. */
  card?: readonly string[];
  /** The path of its host names, for search. */
  hosts?: string;
  /** These replace the guesses that conventions make of the same fields. */
  references?: readonly ReferenceRow[];
  /** For an edge that a path cannot express. */
  computed?: Relationship;
  /** The first matching row decides. If none matches, the generic health rules apply. */
  states?: readonly StateRow[];
  /** Pairs of an observed and a wanted count. It is not converged while one falls short. */
  counts?: readonly (readonly [observed: string, wanted: string])[];
  /** The controller may write no status, so an object without one is `static`. */
  statusOptional?: true;
  /** `observedGeneration` catches up only after a manual restart, so a lag never counts as stalled. */
  observedOnRestart?: true;
  /** The label that the runs of one schedule share. A failed run is ignored once a later one has succeeded. */
  series?: string;
};

export type ReferenceRow = {
  /** Where the name is, or `{name, namespace, kind, key}`. */
  path: string;
  /** The path of the name to use when `path` is unset. */
  orElse?: string;
  /** Paths at which any value cancels the reference. */
  unless?: readonly string[];
  /** A path that must have a value. */
  onlyIf?: string;
  /**
   * Kind keys, or bare kinds in the table's group. The reference's `kind` field selects one, and the default is the
   * first.
   */
  to: readonly string[];
  /**
   * `allowed`: the reference's group or `apiVersion` may select a kind outside `to`. `required`: the same, with no
   * default.
   */
  otherKinds?: 'allowed' | 'required';
  /** The path of the target's namespace, where that is not beside the name. */
  namespace?: string;
  /** `uses` by default. */
  type?: EdgeType;
  note?: string;
  /** The target may rightly be absent. */
  optional?: true;
  /** The target may be elsewhere, so there is an edge only if it is found. */
  ifPresent?: true;
  /** Traefik's `name@provider` is defined outside the API server. */
  providerQualified?: true;
};

/** `running` means progressing with no deadline. */
export type Outcome = Exclude<State, 'terminating'> | 'running';

export type StateRow = { state: Outcome; reason?: string } & (
  | {
      /** `Type=Status` or `Type=Status/Reason`. */
      condition: string;
      /** The path of the conditions, if not `status.conditions[]`. */
      at?: string;
    }
  | {
      path: string;
      /** The matching values, as text. If unset, any value matches. */
      is?: readonly string[] | RegExp;
    }
);

/** A row for each outcome of one field, in the order given. */
export function phases(path: string, outcomes: Partial<Record<Outcome, readonly string[] | RegExp>>): StateRow[] {
  return Object.entries(outcomes).map(([state, is]) => ({ path, is, state: state as Outcome }));
}

/** For a kind whose `Ready` sums up all that matters, so that its other conditions are only information. */
export const READY_DECIDES: readonly StateRow[] = [
  { condition: 'Ready=True', state: 'converged' },
  { condition: 'Ready=False', state: 'degraded' },
];
