import { CATEGORY_WALKTHROUGHS } from './categories';
import { explain } from './explain/explain';
import { explainedBy } from './ids';
import type { TeamWalkthroughs, Walkthrough } from './model';
import { DRIFT } from './story/drift';
import { INCIDENT } from './story/incident';
import { RECONCILIATION } from './story/reconciliation';
import { RELEASES } from './story/releases';

export const NO_TEAM_WALKTHROUGHS: TeamWalkthroughs = { walkthroughs: [], errors: [] };

export const STORIES: readonly Walkthrough[] = [RECONCILIATION, INCIDENT, RELEASES, DRIFT];

export { CATEGORY_WALKTHROUGHS };

/** A built-in walkthrough keeps its id, whatever the team calls theirs. */
export function walkthroughCalled(id: string, team: TeamWalkthroughs): Walkthrough | undefined {
  const subject = explainedBy(id);
  if (subject !== undefined) return explain(subject);
  return [...STORIES, ...CATEGORY_WALKTHROUGHS, ...team.walkthroughs].find((walkthrough) => walkthrough.id === id);
}
