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
  /** What a pod's own labels must match for `selects` to be other than false. */
  required: Selector;
  /** Undefined when that cannot be told: the selector is malformed, or asks for labels that cannot be seen. */
  selects: (endpoint: Endpoint) => boolean | undefined;
};

/** False if any is, else undefined if any is. */
export function allOf(answers: readonly (boolean | undefined)[]): boolean | undefined {
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}
