import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import { mapView } from '@/lib/views/map/map';
import { DEFAULT_CARD_LIMIT, type MapView } from '@/lib/views/map/map-view';
import { namespaceNames } from '@/lib/views/tallies';
import { objectsNamedIn, whereElse } from './in-view';
import type { Shown, Stage, Step, TeamWalkthroughs, WalkthroughError, Walkthrough } from './model';
import { CATEGORY_WALKTHROUGHS, STORIES, walkthroughCalled } from './registry';

const MOST_NAMESPACES = 12;
/** A selector may match hundreds. */
const MOST_TOLD = 20;

/** All that a walkthrough depends on besides its ClusterView. */
export type LearnSetting = { stage: Stage; team: TeamWalkthroughs };

/** A walkthrough without the content of its steps. */
export type Outline = Omit<Walkthrough, 'steps'> & { steps: Omit<Step, 'show'>[] };

export type Shelf = {
  stories: Outline[];
  categories: Outline[];
  team: Outline[];
  errors: WalkthroughError[];
  /** The first few namespaces that "Explain this" offers. */
  namespaces: string[];
  namespaceTotal: number;
};

export type Playing = Omit<Shown, 'lit'> & {
  outline: Outline;
  /** The key of the step: the one asked for, else the first. */
  step: string;
  /** The key that was asked for, if no step has it. */
  unknownStep?: string;
  /** The same step can be taken on the demo, which has an example of everything. */
  isOnDemoToo: boolean;
};

export type LearnScreen = {
  shelf?: Shelf;
  /** Null when no walkthrough has the id. */
  playing?: Playing | null;
  map?: MapView;
};

type LearnQuery = { namespace?: string; tour?: string; step?: string };

/** The list of walkthroughs, or one step of one with its map. */
export function learnScreen(db: ClusterView, query: LearnQuery, { stage, team }: LearnSetting): LearnScreen {
  if (query.tour === undefined) return { shelf: shelfOf(db, team, query.namespace) };
  const walkthrough = walkthroughCalled(query.tour, team);
  const step = walkthrough?.steps.find(({ key }) => key === query.step) ?? walkthrough?.steps[0];
  if (walkthrough === undefined || step === undefined) return { playing: null };
  const { lit, task, ...shown } = step.show(db, stage, query.namespace);
  const { lens = 'relationships', limit = DEFAULT_CARD_LIMIT } = shown.place;
  const named = objectsNamedIn(shown.text);
  const map = mapView(db, { ...shown.place, lens, limit }, unique([...lit, ...named]));
  // A team's step is about its `show` targets, even if its text does not name them.
  const subjects = team.walkthroughs.includes(walkthrough) ? unique([...lit.slice(0, MOST_TOLD), ...named]) : named;
  return {
    playing: {
      ...shown,
      text: [...shown.text, ...whereElse(map, subjects)],
      task: stage === 'lab' ? task : undefined,
      outline: outlineOf(walkthrough),
      step: step.key,
      unknownStep: query.step === step.key ? undefined : query.step,
      isOnDemoToo: STORIES.includes(walkthrough) || CATEGORY_WALKTHROUGHS.includes(walkthrough),
    },
    map,
  };
}

function shelfOf(db: ClusterView, team: TeamWalkthroughs, chosen: string | undefined): Shelf {
  const rank = (name: string): number => (name === chosen ? 0 : name.startsWith('kube-') ? 2 : 1);
  const namespaces = namespaceNames(db).sort((a, b) => rank(a) - rank(b) || compareText(a, b));
  return {
    stories: STORIES.map(outlineOf),
    categories: CATEGORY_WALKTHROUGHS.map(outlineOf),
    team: team.walkthroughs.map(outlineOf),
    errors: team.errors,
    namespaces: namespaces.slice(0, MOST_NAMESPACES),
    namespaceTotal: namespaces.length,
  };
}

function outlineOf({ id, title, summary, category, steps }: Walkthrough): Outline {
  return { id, title, summary, category, steps: steps.map(({ key, title, moment }) => ({ key, title, moment })) };
}
