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
/** How many unhealthy pods get a row below their card. The rest are shown only as dots. */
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
  /** The object that the card stands for. A strip of pods and a folded card have none. */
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
  /** The message of a finding that the object's state does not show. */
  warning?: string;
  /** The object is absent, but every reference to it is optional. */
  optional?: true;
  /** In a preview: what would happen to the object. */
  change?: 'created' | 'changed' | 'deleted';
  /** How many of its fields have drifted. */
  drift?: number;
  /** Counts of the objects on the card, by state. */
  counts: StateCounts;
  pods?: { total: number; dots: Pod[]; out: Pod[] };
  /** What an application holds besides its workload and pods. */
  parts?: { kind: string; category: Category; names: string[]; count: number; missing: boolean }[];
  /** The card leads to the focus, so it is never folded together with cards that the focus leads to. */
  upstream?: true;
  /** The key of the frame that the card is drawn in. */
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
  /** The link is on the path from a symptom to its root cause. */
  cause?: true;
  /** The link includes a call that cannot succeed. */
  broken?: Edge['broken'];
  /**
   * The number of fields that declare the link. It is 0 for a link to a cause such as a quota, which no field names.
   */
  count: number;
  /** The first few fields that declare the link. */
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
  /** The key of the focused card. */
  anchor?: string;
  /** The cards that a walkthrough's step is about, the main one first. The others are dimmed. */
  lit?: string[];
  /** The card that holds each object of that step. */
  holders?: Record<ObjectId, string>;
  /** How many cards were rolled up to keep within the limit. */
  folded: number;
};
