import type { Json } from './json';
import { printable } from './printable';

const PLAIN_TEXT = /^[A-Za-z_/][\w./@+=-]*([: ][\w./@+=-]+)*$/;
const LOOKS_TYPED = /^(y|n|yes|no|on|off|true|false|null|_.*|e[+-]?\d+)$/i;

/** A value on one line of YAML, in quotes unless every parser reads it the same without. */
export function yamlScalar(value: Json): string {
  const isPlain = typeof value === 'string' && PLAIN_TEXT.test(value) && !LOOKS_TYPED.test(value);
  return isPlain ? value : printable(JSON.stringify(value)).replaceAll('\u00a0', '\\u00a0');
}
