import type { z } from 'zod';
import { keyPath } from '@/lib/k8s/field';

export type Steps = (string | number)[];
/** One thing wrong with a configuration, and the keys that lead to it. */
export type ConfigIssue = { steps: Steps; message: string };

const EXPECTED: Record<string, string> = {
  object: 'a mapping',
  record: 'a mapping',
  array: 'a list',
  boolean: 'true or false',
  string: 'text',
};

function nameOf(steps: Steps): string {
  const path = steps.reduce<string>(
    (text, step) => (typeof step === 'number' ? `${text}[${step}]` : keyPath(text, step)),
    '',
  );
  return path || 'the file';
}

/** Rewords a Zod issue for the author of a YAML file. The parse must have used `reportInput`. */
export function explain(issue: z.core.$ZodIssue): ConfigIssue[] {
  const steps = issue.path.filter((step) => typeof step !== 'symbol');
  const say = (fault: string, at: Steps = steps): ConfigIssue => ({ steps: at, message: `${nameOf(at)} ${fault}` });
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => say('is not a setting', [...steps, key]));
    case 'invalid_key':
      return issue.issues.map(({ message }) => say(message));
    case 'invalid_type':
      return [say(issue.input === undefined ? 'is required' : `must be ${EXPECTED[issue.expected] ?? issue.expected}`)];
    case 'invalid_value':
      return [say(`must be one of ${issue.values.map(String).join(', ')}`)];
    default:
      return [say(issue.message)];
  }
}
