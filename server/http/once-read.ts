import { isListing, whyIncomplete, whyNothingRead } from '@/lib/views/completeness';
import { HttpError } from './http-error';
import type { Route, RouteContext } from './route';

/**
 * For a route whose empty answer would read as a fact about the cluster. It refuses while nothing has been read, and
 * its JSON says when only a part has been. A past moment has `past.gap` to say so.
 */
export function onceRead<Answer extends object>(route: Route<Answer>): Route<Answer> {
  return {
    ...route,
    answer(context) {
      if (context.past) return route.answer(context);
      const problem = whyNothingRead(context.db);
      if (problem) {
        const message = [problem.message, problem.fix].filter(Boolean).join(' ');
        throw new HttpError(503, problem.isPending ? 'not-ready' : 'cluster-unavailable', message);
      }
      return answerInPart(route, context);
    },
  };
}

async function answerInPart<Answer extends object>(route: Route<Answer>, context: RouteContext): Promise<Answer> {
  const [incomplete, isPending] = [whyIncomplete(context.db), isListing(context.db)];
  try {
    const answer = await route.answer(context);
    return incomplete === undefined || answer instanceof Response ? answer : { ...answer, incomplete };
  } catch (error) {
    if (!isPending || !(error instanceof HttpError) || error.code !== 'unknown-object') throw error;
    throw new HttpError(503, 'not-ready', 'The cluster is still being listed, and that object has not been seen yet.');
  }
}
