// A walkthrough is a pure function of a ClusterView, so it uses real names, stays live and respects the viewer's
// rights.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import type { Category } from '@/lib/k8s/vocabulary';
import type { MapPlace } from '@/lib/views/map/map-view';
import type { Moment } from './story/moments';

/** An `object` opens in the inspector. A `link` is an http(s) URL, or a path in Driftmap such as `/drift`. */
export type Span =
  | string
  | { code: string }
  | { strong: string }
  | { emphasis: string }
  | { object: ObjectId; label: string }
  | { link: string; label: string };

/** Data, never HTML. */
export type Block = { paragraph: Span[] } | { list: Span[][] } | { command: string };

/** Why a step has no example: there is none, it cannot be seen, or the object that it names no longer exists. */
export type Lack = 'none' | 'unseen' | 'gone';

/** With `release`, the map is of its members. */
export type StepPlace = MapPlace & { release?: ObjectId };

export type Shown = {
  text: Block[];
  /** The map to draw. */
  place: StepPlace;
  /** The objects to highlight and fit in view, ahead of the others that the text names. */
  lit: ObjectId[];
  /** Set when the step has no example. For a built-in walkthrough, the player then offers the step on the demo. */
  lacking?: Lack;
  /** Only in the lab. The player moves on when `done` turns true. */
  task?: { command: string; done: boolean };
};

/** Where a step is shown. Steps suggest commands that change the cluster only in the live lab. */
export type Stage = 'lab' | 'demo' | 'other';

export type Step = {
  /** Stable, so that URLs and progress survive a change to the cluster or to the walkthrough. */
  key: string;
  title: string;
  /** On the demo, the step is shown at this moment of its story. */
  moment?: Moment;
  /** `namespace` is the one that the viewer has chosen, in which an example is sought first. */
  show(db: ClusterView, stage?: Stage, namespace?: string): Shown;
};

export type Walkthrough = {
  id: string;
  title: string;
  summary: string;
  /** The walkthrough gets this category's icon. */
  category?: Category;
  steps: Step[];
};

/** A fault in one of the team's files. */
export type WalkthroughError = { file: string; line?: number; message: string };

/** What `--tours` holds. */
export type TeamWalkthroughs = { walkthroughs: Walkthrough[]; errors: WalkthroughError[] };
