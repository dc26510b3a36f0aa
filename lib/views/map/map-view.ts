import type { EdgeType } from '@/lib/k8s/edge-types';
import type { ObjectId } from '@/lib/k8s/identity';
import type { StateCounts } from '@/lib/k8s/state-counts';
import { CATEGORIES, type Category, type Presence, type State } from '@/lib/k8s/vocabulary';
import type { Edge, Node } from '@/lib/k8s/wire';

export const LENSES = ['relationships', 'ownership', ...CATEGORIES] as const;
export type Lens = (typeof LENSES)[number];

/** `label:team` groups by the values of the label `team`. */
export type Grouping = 'release' | 'node' | `label:${string}`;

/** As in the URL: a label selector, and kinds and states with commas between them. */
export type MapFilter = { labels?: string; kinds?: string; states?: string };

export const DEFAULT_CARD_LIMIT = 40;
export const MOST_CARDS = 300;
/** Unhealthy pods that stand out of their strip. The rest stay in it, as dots in their own state. */
export const MOST_PODS_OUT = 3;

/** A place on the map, as its URL says it. */
export type MapPlace = {
  namespace?: string;
  focus?: ObjectId;
  lens?: Lens;
  limit?: number;
  group?: Grouping;
} & MapFilter;

/** An outline around the cards of one release, Node or value of a label. */
export type Frame = { title: string; node?: Node };

export type Pod = { id: ObjectId; name: string; state: State; reason?: string };

export type Card = {
  key: string;
  shape: 'object' | 'pods' | 'application' | 'namespace' | 'fold';
  /** The object that it stands for. A strip of pods and a fold have none. */
  id?: ObjectId;
  kind: string;
  name: string;
  /** Set only when it is not the namespace being looked at. */
  namespace?: string;
  category: Category;
  presence: Presence;
  state: State;
  line?: string;
  reason?: string;
  /** A finding that its state does not tell. */
  warning?: string;
  /** Absent, but nothing needs it. */
  optional?: true;
  /** In a preview: what would happen to it. */
  change?: 'created' | 'changed' | 'deleted';
  /** How many of its fields have drifted. */
  drift?: number;
  /** Every object inside it, by state. */
  counts: StateCounts;
  pods?: { total: number; dots: Pod[]; out: Pod[] };
  /** What an application holds besides its workload and pods. */
  parts?: { kind: string; category: Category; names: string[]; count: number; missing: boolean }[];
  /** It leads to the focus, so it is never folded together with what the focus leads to. */
  upstream?: true;
  /** The key of the frame that it is drawn in. */
  frame?: string;
  opens?: MapPlace;
};

/** Every edge between two cards, folded into one line. */
export type Link = {
  key: string;
  from: string;
  to: string;
  type: EdgeType;
  inferred: boolean;
  /** It lies on the way from a symptom to its root cause. */
  cause?: true;
  /** It holds a call that cannot succeed. */
  broken?: Edge['broken'];
  /** The declarations behind it. A step to a cause that acts by rule has none. */
  count: number;
  /** The first few of the declarations behind it. */
  evidence: { type: EdgeType; field: string; note?: string }[];
};

export type MapView = {
  level: 'cluster' | 'namespace' | 'focus' | 'release';
  /** On a map that is grouped. */
  frames?: Record<string, Frame>;
  /** What this map can be grouped by, with its commonest labels. */
  groupings?: Grouping[];
  /** On a map that is filtered: how many cards are left out, and the words in `kinds` that name no kind here. */
  filtered?: { hidden: number; unknownKinds: string[] };
  cards: Record<string, Card>;
  links: Record<string, Link>;
  /** The card that a focus is on. */
  anchor?: string;
  /** The cards that a walkthrough's step is about, the main one first. The others are dimmed. */
  lit?: string[];
  /** The card that holds each object of that step. */
  holders?: Record<ObjectId, string>;
  /** How many cards were rolled up to keep within the limit. */
  folded: number;
};
