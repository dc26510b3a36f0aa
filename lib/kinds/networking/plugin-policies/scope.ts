import type { Labels, Selector } from '@/lib/k8s/selector';

/** What a network plugin's selectors can ask of a pod. Labels that cannot be seen are undefined. */
export type Endpoint = {
  namespace: string;
  labels: Labels;
  serviceAccount: string;
  namespaceLabels: () => Labels | undefined;
  serviceAccountLabels: () => Labels | undefined;
};

/** The pods that a policy, or one rule of it, applies to. */
export type Scope = {
  field: string;
  directions: readonly ('ingress' | 'egress')[];
  /** A prefilter: `selects` is false for any pod whose labels do not match this. */
  required: Selector;
  /** Undefined when that cannot be told: the selector is malformed, or asks for labels that cannot be seen. */
  selects: (endpoint: Endpoint) => boolean | undefined;
};

/** Three-valued AND: false if any answer is false, or else undefined if any is undefined. */
export function allOf(answers: readonly (boolean | undefined)[]): boolean | undefined {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}
