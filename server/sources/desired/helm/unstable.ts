// Finds the fields that a chart renders differently each time, by rendering again with the time and revision changed.
import { reachable } from '@/lib/k8s/collections';
import { deepEqual, isRecord, own, type Json } from '@/lib/k8s/json';
import { causeIn, placeholder } from '@/server/sources/desired/render/placeholders';

const ACTION = /\{\{[^]*?\}\}/g;
const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`/;
const UNSTABLE =
  /(?<![\w.$])(rand[A-Z]\w*|uuidv4|shuffle|gen[A-Z]\w*|htpasswd|bcrypt|encryptAES|now|ago|keys|values)\b|\.Release\.(Revision|Is)/;
const CLOCK_OR_REVISION = new RegExp(`${QUOTED.source}|(?<![\\w.$])now\\b|[\\w.$]*\\.Release\\.Revision\\b`, 'g');
const OTHER_TIME = '(toDate "2006-01-02T15:04:05" "2001-02-03T04:05:06")';
const OTHER_REVISION = '987';

export function mayBeUnstable(template: string): boolean {
  return actionsOf(template).some((action) => UNSTABLE.test(action));
}

/**
 * Rewrites a template to see another time and revision. Two renders may fall in the same second, and `helm template`
 * always renders revision 1.
 */
export function atAnotherTime(template: string): string {
  return template.replace(ACTION, (action) =>
    action.replace(CLOCK_OR_REVISION, (word) =>
      /^["`]/.test(word) ? word : word === 'now' ? OTHER_TIME : OTHER_REVISION,
    ),
  );
}

/** The first value, with a placeholder wherever the second differs from it. */
export function withoutDifferences(
  first: Json | undefined,
  second: Json | undefined,
  unknown: string,
): Json | undefined {
  if (deepEqual(first, second)) return first;
  if (isRecord(first) && isRecord(second)) {
    const keys = Object.keys({ ...first, ...second });
    return Object.fromEntries(keys.map((key) => [key, withoutDifferences(own(first, key), own(second, key), unknown)]));
  }
  if (Array.isArray(first) && Array.isArray(second) && first.length === second.length) {
    return first.map((item, index) => withoutDifferences(item, second[index], unknown) ?? null);
  }
  const cause = typeof first === 'string' ? causeIn(first) : undefined;
  return cause ? placeholder(cause) : unknown;
}

/** The paths of the templates that call `lookup`, themselves or through what they include. */
export function callersOfLookup(templates: ReadonlyMap<string, string>): Set<string> {
  const parts = [...templates].flatMap(([path, text]) =>
    text.split(/(?=\{\{-?\s*define\s)/).map((part) => {
      const defined = /^\{\{-?\s*define\s+"([^"]+)"/.exec(part)?.[1];
      // A template may include another by its path, as for a checksum.
      return {
        path,
        name: defined ? `"${defined}"` : `/${path.replace(/.*templates\//, '')}"`,
        code: actionsOf(part).join(),
      };
    }),
  );
  const callers = reachable(
    parts.filter(({ code }) => /(?<![\w.$"])lookup\s/.test(code)),
    ({ name }) => parts.filter(({ code }) => code.includes(name)),
  );
  return new Set([...callers].map(({ path }) => path));
}

function actionsOf(template: string): string[] {
  return (template.match(ACTION) ?? []).filter((action) => !/^\{\{-?\s*\/\*/.test(action));
}
