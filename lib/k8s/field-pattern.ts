import { keyPath } from './field';

/** Any item of a list. */
export const ITEM = null;
export type PathStep = string | typeof ITEM;

const STEP = /\[("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})*")\]|\[[^\]]*\]|([^.[]+)/gu;

/** The steps of a path that `keyPath` and `itemPath` made. */
export function stepsOf(path: string): PathStep[] {
  return [...path.matchAll(STEP)].map(([, quoted, plain]) =>
    quoted ? (JSON.parse(quoted) as string) : (plain ?? ITEM),
  );
}

/** A path that is the same for every item of a list, as a schema sees it: `spec.ports[].name`. */
export function fieldPattern(steps: readonly PathStep[]): string {
  return steps.reduce<string>((path, step) => (step === ITEM ? `${path}[]` : keyPath(path, step)), '');
}
