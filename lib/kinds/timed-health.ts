import type { RuleContext, Summary } from './definition';
import type { Health } from './health';

export function timedHealthOf({ facts: { timed } }: Summary, ctx: RuleContext): Health | undefined {
  if (timed === undefined) return undefined;
  const hasBegun = timed.from === undefined || ctx.reached(timed.from);
  return hasBegun && (timed.until === undefined || !ctx.reached(timed.until)) ? timed.health : undefined;
}
