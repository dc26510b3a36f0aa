// Which values each row of a template reads, also through `with`, `range` and variables.
import type { Steps } from '@/server/platform/text/line-finder';

/** The path step that stands for any item of a `range`. */
export const ANY_ITEM = '*';

const ACTION = /\{\{-?([^]*?)-?\}\}/g;
const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`/g;
const HEAD = /^\s*(else\b\s*)?(?:(if|with|range|define|block|end)\b)?\s*(?:(?:\$\w+\s*,\s*)?(\$\w+)\s*:?=)?/;
const OPERAND = /(?<![\w).])(\$\w*|(?=\.))((?:\.\w+)+|\.)?/g;

/** Paths from the root of the values, by row. */
export function valuePathsByRow(template: string): Map<number, Steps[]> {
  const rows = new Map<number, Steps[]>();
  const variables = new Map<string, Steps | undefined>([['$', []]]);
  /** What the dot stands for in each open block, from the chart's root. Undefined where that is not known. */
  const dots: (Steps | undefined)[] = [[]];
  let [row, counted] = [0, 0];
  for (const { 1: written = '', index } of template.matchAll(ACTION)) {
    row += template.slice(counted, index).split('\n').length - 1;
    counted = index;
    if (/^\s*\/\*/.test(written)) continue;
    const action = written.replace(QUOTED, '""');
    const [head = '', otherwise, keyword, variable] = HEAD.exec(action) ?? [];
    if ((otherwise !== undefined || keyword === 'end') && dots.length > 1) dots.pop();
    const dot = dots.at(-1);
    const operands = [...action.slice(head.length).matchAll(OPERAND)].flatMap(([, name, fields = '']) => {
      const base = name ? variables.get(name) : dot;
      const path = base && [...base, ...(fields.match(/\w+/g) ?? [])];
      // `.Values` always means the values, even where the dot's meaning is unknown.
      return fields.startsWith('.Values') ? [fields.slice(1).split('.')] : path ? [path] : [];
    });
    const read = operands.filter(([first, second]) => first === 'Values' && second !== undefined);
    rows.set(row, [...(rows.get(row) ?? []), ...read.map((path) => path.slice(1))]);

    const [subject = operands[0]] = read;
    const value = keyword === 'range' ? subject && [...subject, ANY_ITEM] : subject;
    if (variable !== undefined) variables.set(variable, value);
    if (keyword === 'with' || keyword === 'range') dots.push(value);
    else if (keyword === 'define' || keyword === 'block') dots.push([]);
    else if (keyword === 'if' || otherwise !== undefined) dots.push(dot);
  }
  return rows;
}
