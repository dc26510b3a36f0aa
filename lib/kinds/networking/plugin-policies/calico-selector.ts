// Calico's selector language, such as `app == 'web' && (has(tier) || env in {'a', 'b'})`.
import { own } from '@/lib/k8s/json';
import type { Labels, Selector } from '@/lib/k8s/selector';

type Test = (labels: Labels) => boolean;

/** Bounds the depth of recursion too. */
const LONGEST = 1024;
const KEY = String.raw`[\w./-]+`;
const TEXT = String.raw`"[^"]*"|'[^']*'`;
const CALL = new RegExp(String.raw`^(all|global|has)\(\s*(${KEY})?\s*\)`);
const COMPARISON = new RegExp(String.raw`^(${KEY})\s*(==|!=|contains|starts\s*with|ends\s*with)\s*(${TEXT})`);
const EQUALITY = new RegExp(String.raw`^(${KEY})\s*==\s*(${TEXT})$`);
const MEMBERSHIP = new RegExp(String.raw`^(${KEY})\s+(not\s*)?in\s*\{((?:${TEXT}|[\s,])*)\}`);

/** The test that a selector stands for, or undefined if it is malformed. The empty selector matches everything. */
export function parseCalicoSelector(text: string): Test | undefined {
  let rest = text.trim();
  if (rest === '') return () => true;
  if (rest.length > LONGEST) return undefined;

  const take = (pattern: RegExp): RegExpExecArray | null => {
    const match = pattern.exec(rest);
    if (match) rest = rest.slice(match[0].length).trimStart();
    return match;
  };
  const series = (separator: RegExp, part: () => Test | undefined, join: 'some' | 'every'): Test | undefined => {
    const tests: Test[] = [];
    do {
      const test = part();
      if (test === undefined) return undefined;
      tests.push(test);
    } while (take(separator));
    return (labels) => tests[join]((test) => test(labels));
  };
  const expression = (): Test | undefined => series(/^\|\|/, () => series(/^&&/, term, 'every'), 'some');
  const term = (): Test | undefined => {
    if (take(/^!/)) {
      const negated = term();
      return negated && ((labels) => !negated(labels));
    }
    if (!take(/^\(/)) return call(take(CALL)) ?? comparison(take(COMPARISON)) ?? membership(take(MEMBERSHIP));
    const inner = expression();
    return take(/^\)/) ? inner : undefined;
  };

  const test = expression();
  return rest === '' ? test : undefined;
}

/** The labels that a selector such as `app == 'web' && tier == 'front'` requires. Empty for any other form. */
export function requiredBy(text: string): Selector {
  const terms = text.split('&&').map((term) => EQUALITY.exec(term.trim()));
  if (text.length > LONGEST || terms.includes(null)) return [];
  return terms.map((term) => ({ key: term?.[1] ?? '', operator: 'In', values: [term?.[2]?.slice(1, -1) ?? ''] }));
}

/** `global()` matches only what has no namespace, and so no pod. */
function call(match: RegExpExecArray | null): Test | undefined {
  if (match === null) return undefined;
  const [, name, key = ''] = match;
  return (labels) => (name === 'has' ? own(labels, key) !== undefined : name === 'all');
}

function comparison(match: RegExpExecArray | null): Test | undefined {
  if (match === null) return undefined;
  const [, key = '', operator = '', quoted = ''] = match;
  const wanted = quoted.slice(1, -1);
  return (labels) => {
    const value = own(labels, key);
    if (operator === '!=') return value !== wanted;
    if (value === undefined || operator === '==') return value === wanted;
    if (operator === 'contains') return value.includes(wanted);
    return operator.startsWith('starts') ? value.startsWith(wanted) : value.endsWith(wanted);
  };
}

function membership(match: RegExpExecArray | null): Test | undefined {
  if (match === null) return undefined;
  const [, key = '', not, list = ''] = match;
  const values = [...list.matchAll(new RegExp(TEXT, 'g'))].map(([quoted]) => quoted.slice(1, -1));
  return (labels) => values.some((value) => value === own(labels, key)) === (not === undefined);
}
