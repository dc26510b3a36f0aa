import { load, type EventType, type State } from 'js-yaml';
import { YAML_OPTIONS } from './parse-yaml';

/** The keys and list positions that lead to a value. */
export type Steps = readonly (string | number)[];

type Child = { opensAt: number; closesAt: number; key?: string };
type Lines = Map<string | number, number>;

const BEFORE_COLON = /[ \t]*:/y;

/**
 * Finds the line (from 0) of a value in one YAML or JSON document, or of its nearest parent that is written out.
 * Lines are seldom needed, so the document is parsed for them only on the first call.
 */
export function lineFinder(text: string): (steps: Steps) => number {
  let index: ReturnType<typeof indexLines> | undefined;
  return (steps) => {
    if (steps.length === 0) return 0;
    index ??= indexLines(text);
    let value = index.root;
    let line = 0;
    for (const step of steps) {
      const found = index.lines.get(value)?.get(step);
      if (found === undefined) break;
      line = found;
      value = (value as Record<string | number, unknown>)[step];
    }
    return line;
  };
}

function indexLines(text: string): { root: unknown; lines: Map<unknown, Lines> } {
  const lines = new Map<unknown, Lines>();
  const open: { line: number; children: Child[] }[] = [];
  const listener = (event: EventType, state: State): void => {
    if (event === 'open') {
      open.push({ line: state.line, children: [] });
      return;
    }
    const { line = 0, children = [] } = open.pop() ?? {};
    const result: unknown = state.result;
    // An alias or a wrapping node closes with a result that is known already.
    if (typeof result === 'object' && result !== null && !lines.has(result)) {
      lines.set(result, linesOf(result, children));
    }
    BEFORE_COLON.lastIndex = state.position;
    const key = BEFORE_COLON.test(state.input) ? String(result) : undefined;
    open.at(-1)?.children.push({ opensAt: line, closesAt: state.line, key });
  };
  try {
    return { root: load(text, { ...YAML_OPTIONS, listener }), lines };
  } catch {
    // JSON may hold characters that YAML may not. The document's first line then stands for all.
    return { root: undefined, lines };
  }
}

function linesOf(collection: object, children: readonly Child[]): Lines {
  if (Array.isArray(collection)) return new Map(children.map(({ opensAt }, index) => [index, opensAt]));
  return new Map(children.flatMap(({ key, closesAt }) => (key === undefined ? [] : [[key, closesAt]])));
}
