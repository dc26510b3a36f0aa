import type { KindKey } from '@/lib/k8s/identity';

/** What a newcomer is told about a kind. */
export type Explanation = {
  /** A few words for its card, if the hierarchy's diagrams draw it. */
  caption?: string;
  /** Two sentences for the inspector: what it is, then what is most worth knowing about it. */
  text: string;
};

export type Explanations = Readonly<Record<KindKey, Explanation>>;
