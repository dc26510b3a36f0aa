import { InvalidArgumentError, Option } from 'commander';
import { RULES } from '@/lib/analysis';
import type { RuleFilter } from '@/lib/analysis/health/cluster-view';
import { SourceError } from '@/server/sources/source-error';
import { repeated } from './source-options';

export type RuleOptions = { rule?: string[]; skipRule?: string[] };

export function ruleOptions(): [Option, Option] {
  return [
    new Option('--rule <rule>', 'check only this rule, such as drift (repeatable)').argParser(knownRule),
    new Option('--skip-rule <rule>', 'leave out this rule (repeatable)').argParser(knownRule),
  ];
}

function knownRule(name: string, earlier?: string[]): string[] {
  const ids = RULES.map(({ id }) => id).sort();
  if (ids.includes(name)) return repeated(name, earlier);
  const start = name.toLowerCase().slice(0, 3);
  const near = ids.filter((id) => start !== '' && id.split('-').some((word) => word.startsWith(start)));
  const guess = near.length > 0 ? ` Did you mean ${near.join(' or ')}?` : '';
  throw new InvalidArgumentError(`There is no such rule.${guess}\nThe rules are ${ids.join(', ')}.`);
}

/** Throws if the flags leave no rule, since a check of nothing would pass. */
export function ruleFilter({ rule, skipRule = [], posture }: RuleOptions & { posture: boolean }): RuleFilter {
  const isChecked: RuleFilter = (id) => (rule?.includes(id) ?? true) && !skipRule.includes(id);
  if (RULES.some(({ id, level }) => isChecked(id) && (posture || level !== 'posture'))) return isChecked;
  throw new SourceError({
    message: 'No rule is left to check.',
    fix: 'Give --rule a rule that --skip-rule and --no-posture do not leave out.',
  });
}
