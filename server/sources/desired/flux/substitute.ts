// Flux's post-build substitution, which follows Bash only in part: `$VAR` stays, and each `:x` operator gives a default.
import { globSource } from '@/lib/k8s/glob';
import { RenderError } from '@/server/sources/desired/render/errors';
import { causeIn, placeholder } from '@/server/sources/desired/render/placeholders';

/** Returns '' for an unset variable, and a placeholder for one whose value is unknown. */
export type Variables = (name: string) => string;

const HEAD = /(#?)([\p{L}\p{Nd}_]+)(:[=\-?+]|=|:|\^\^?|,,?|##?|%%?|\/[/#%]?)?/uy;

export function substitute(text: string, variables: Variables): string {
  return new Scanner(text, variables).until('', /^\$\$/);
}

class Scanner {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly variables: Variables,
  ) {}

  /** Reads up to one of the `stops`, or to the end if there are none. An `escape` match yields its second character. */
  until(stops: string, escape?: RegExp): string {
    const { text } = this;
    let result = '';
    while (this.at < text.length && !stops.includes(text.charAt(this.at))) {
      const character = text.charAt(this.at);
      const pair = character === '$' || character === '\\' ? text.slice(this.at, this.at + 2) : '';
      if (pair === '${') result += this.expression();
      else if (pair !== '' && escape?.test(pair)) {
        result += pair.charAt(1);
        this.at += 2;
      } else {
        result += character;
        this.at++;
      }
    }
    return result;
  }

  private expression(): string {
    HEAD.lastIndex = this.at + 2;
    const [head, length, name, operator = ''] = HEAD.exec(this.text) ?? [];
    if (head === undefined || name === undefined) throw new RenderError('a ${ is followed by no name of a variable');
    this.at += 2 + head.length;
    const args = this.argumentsOf(operator);
    if (this.text.charAt(this.at++) !== '}') throw new RenderError(`\${${name} is no valid substitution`);
    const value = this.variables(name);
    const isPlain = !length && /^(:?=|:[-?+]|)$/.test(operator);
    if (isPlain) return value || args.join('');
    const cause = causeIn([value, ...args].join());
    if (cause) return placeholder(cause);
    return length ? String(Buffer.byteLength(value)) : transformed(value, operator, args);
  }

  private argumentsOf(operator: string): string[] {
    if (/^[\^,]*$/.test(operator)) return [];
    const separator = operator === ':' ? ':' : operator.startsWith('/') ? '/' : '';
    const escape = separator === '/' ? /^(\$\$|\\[/\\])/ : undefined;
    const first = this.until(`${separator}}`, escape);
    if (separator === '' || this.text.charAt(this.at) !== separator) return [first];
    this.at++;
    return [first, this.until('}', escape)];
  }
}

function transformed(value: string, operator: string, [first = '', second]: readonly string[]): string {
  const replacement = second ?? '';
  switch (operator) {
    case '^':
      return value.charAt(0).toUpperCase() + value.slice(1);
    case '^^':
      return value.toUpperCase();
    case ',':
      return value.charAt(0).toLowerCase() + value.slice(1);
    case ',,':
      return value.toLowerCase();
    case ':':
      return substring(value, Number(first), second === undefined ? value.length : Number(second));
    case '/':
      return value.replace(first, () => replacement);
    case '//':
      return value.replaceAll(first, () => replacement);
    case '/#':
      return value.startsWith(first) ? replacement + value.slice(first.length) : value;
    case '/%':
      return value.endsWith(first) ? value.slice(0, value.length - first.length) + replacement : value;
    default:
      return trimmed(value, operator, first);
  }
}

function substring(value: string, offset: number, length: number): string {
  if (!Number.isInteger(offset) || !Number.isInteger(length)) return value;
  return value.slice(offset).slice(0, length);
}

/** `#` and `%` take the shortest match of a glob off the start and the end, and `##` and `%%` the longest. */
function trimmed(value: string, operator: string, glob: string): string {
  const pattern = new RegExp(`^${globSource(glob).replaceAll('\\?', '.')}$`, 's');
  const sizes = Array.from({ length: value.length }, (_, index) => index + 1);
  const isPrefix = operator.startsWith('#');
  const size = (operator.length > 1 ? sizes.reverse() : sizes).find((each) =>
    pattern.test(isPrefix ? value.slice(0, each) : value.slice(-each)),
  );
  return size === undefined ? value : isPrefix ? value.slice(size) : value.slice(0, -size);
}
