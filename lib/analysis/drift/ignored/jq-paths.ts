// The subset of jq that Argo CD's `jqPathExpressions` use: paths, pipes, commas and `select`. It has no loops, so an
// expression from a cluster always terminates.
import { boundedPattern } from '@/lib/k8s/glob';
import { deepEqual, isRecord, own, tryParseJson, type Json } from '@/lib/k8s/json';

export type Path = readonly (string | number)[];
/** A computed value, such as a comparison's, has no path. */
type Found = { value: Json; path?: Path };
type Filter = (input: Found) => Found[];

const TOKEN = /"(?:[^"\\]|\\.)*"|\.?[A-Za-z_]\w*|-?\d+(?:\.\d+)?|[=!]=|\S/g;
const LONGEST_EXPRESSION = 1000;
const MOST_RESULTS = 10_000;

const isTrue = ({ value }: Found): boolean => value !== null && value !== false;

const TESTS: Record<string, (input: Json, argument: string) => boolean> = {
  startswith: (input, text) => typeof input === 'string' && input.startsWith(text),
  endswith: (input, text) => typeof input === 'string' && input.endsWith(text),
  contains: (input, text) => typeof input === 'string' && input.includes(text),
  test: (input, text) => typeof input === 'string' && boundedPattern(text)?.test(input.slice(0, 253)) === true,
  has: (input, key) => isRecord(input) && Object.hasOwn(input, key),
};

/** Undefined for an expression outside the supported subset. */
export function compileJq(expression: string): ((object: Json) => Path[]) | undefined {
  const filter = expression.length > LONGEST_EXPRESSION ? undefined : new Parser(expression).whole();
  return filter && ((value) => filter({ value, path: [] }).flatMap(({ path }) => (path ? [path] : [])));
}

class Parser {
  private readonly tokens: string[];
  private isValid = true;

  constructor(expression: string) {
    this.tokens = expression.match(TOKEN) ?? [];
  }

  whole(): Filter | undefined {
    const filter = this.pipe();
    return this.isValid && this.tokens.length === 0 ? filter : undefined;
  }

  private pipe(): Filter {
    const left = this.list();
    return this.take('|') ? then(left, this.pipe()) : left;
  }

  private list(): Filter {
    const left = this.logic('or');
    if (!this.take(',')) return left;
    const right = this.list();
    return (input) => [...left(input), ...right(input)].slice(0, MOST_RESULTS);
  }

  private logic(operator: 'or' | 'and'): Filter {
    const left = operator === 'or' ? this.logic('and') : this.comparison();
    if (!this.take(operator)) return left;
    const sides = [left, this.logic(operator)];
    return (input) => [{ value: sides[operator === 'or' ? 'some' : 'every']((side) => side(input).some(isTrue)) }];
  }

  private comparison(): Filter {
    const left = this.path();
    const wantsEqual = this.take('==');
    if (!wantsEqual && !this.take('!=')) return left;
    const right = this.path();
    return (input) => {
      const [other] = right(input);
      return left(input).map(({ value }) => ({ value: deepEqual(value, other?.value) === wantsEqual }));
    };
  }

  private path(): Filter {
    let filter = this.tokens[0]?.startsWith('.') ? (input: Found): Found[] => [input] : this.term();
    for (let step = this.step(); step; step = this.step()) filter = then(filter, step);
    return filter;
  }

  private step(): Filter | undefined {
    const [token = ''] = this.tokens;
    if (!/^[.[?]/.test(token)) return undefined;
    this.tokens.shift();
    if (token.length > 1) return child(token.slice(1));
    if (token === '.' && this.tokens[0]?.startsWith('"')) return child(this.literal());
    if (token !== '[') return token === '.' && this.tokens[0]?.startsWith('.') ? this.fail() : (input) => [input];
    return this.take(']') ? children : this.closed(child(this.literal()), ']');
  }

  private term(): Filter {
    if (this.take('(')) return this.closed(this.pipe(), ')');
    if (this.take('not')) return (input) => [{ value: !isTrue(input) }];
    if (this.take('select')) {
      const condition = this.take('(') ? this.closed(this.pipe(), ')') : this.fail();
      return (input) => (condition(input).some(isTrue) ? [input] : []);
    }
    const test = own(TESTS, this.tokens[0] ?? '');
    if (test && this.tokens.splice(0, 2)[1] !== '(') this.fail();
    const value = this.literal();
    if (test === undefined) return () => [{ value }];
    if (typeof value !== 'string' || (test === TESTS.test && !boundedPattern(value))) return this.fail();
    return this.closed((input) => [{ value: test(input.value, value) }], ')');
  }

  private literal(): Json {
    const value = tryParseJson(this.tokens.shift() ?? '');
    if (value === undefined) this.fail();
    return value ?? null;
  }

  private closed(filter: Filter, bracket: string): Filter {
    return this.take(bracket) ? filter : this.fail();
  }

  private take(token: string): boolean {
    return this.tokens[0] === token && this.tokens.shift() !== undefined;
  }

  private fail(): Filter {
    this.isValid = false;
    this.tokens.length = 0;
    return () => [];
  }
}

function then(first: Filter, second: Filter): Filter {
  return (input) => {
    const all: Found[] = [];
    for (const found of first(input)) if (all.length < MOST_RESULTS) all.push(...second(found));
    return all;
  };
}

function child(key: Json): Filter {
  return ({ value, path }) => {
    const step =
      typeof key !== 'number'
        ? typeof key === 'string'
          ? key
          : ''
        : key < 0 && Array.isArray(value)
          ? value.length + key
          : key;
    const inner =
      typeof step === 'number'
        ? Array.isArray(value)
          ? value[step]
          : null
        : isRecord(value)
          ? own(value, step)
          : null;
    return [{ value: inner ?? null, path: path && [...path, step] }];
  };
}

function children(input: Found): Found[] {
  const { value } = input;
  const keys = Array.isArray(value) ? [...value.keys()] : isRecord(value) ? Object.keys(value) : [];
  return keys.flatMap((key) => child(key)(input));
}
