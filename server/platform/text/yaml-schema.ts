import { FAILSAFE_SCHEMA, Type } from 'js-yaml';

// kubectl reads YAML 1.1 without timestamps and base 60. No stock schema does that.
const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^([yY]|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^([nN]|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const RADIX_INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/** The prefix of the key that `<<` is parsed to. A number follows, so that several in one mapping stay distinct. */
export const MERGE_MARK = '\0<<';

function numberOf(text: string): number {
  if (!/^[-+.\d]/.test(text)) return NaN;
  const plain = text.replaceAll('_', '');
  const [, sign, digits] = RADIX_INTEGER.exec(plain) ?? [];
  if (digits === undefined) return DECIMAL.test(plain) ? Number(plain) : NaN;
  return (sign === '-' ? -1 : 1) * Number(digits.replace(/^0(?=\d)/, '0o'));
}

function scalar(name: string, resolve: (text: string) => boolean, construct: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => resolve(text ?? ''),
    construct: (text: string | null) => construct(text ?? ''),
  });
}

const isNumber = (text: string): boolean => Number.isFinite(numberOf(text));
let merges = 0;

export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar(
      'null',
      (text) => NULL.test(text),
      () => null,
    ),
    scalar(
      'bool',
      (text) => TRUE.test(text) || FALSE.test(text),
      (text) => TRUE.test(text),
    ),
    scalar('float', isNumber, numberOf),
    // Not named "merge": the library lets a key win over a later merge, and kubectl does not.
    scalar(
      'merge-mark',
      (text) => text === '<<',
      () => `${MERGE_MARK}${merges++}`,
    ),
  ],
  explicit: [
    scalar('int', isNumber, numberOf),
    scalar(
      'binary',
      () => true,
      (text) => Buffer.from(text, 'base64').toString(),
    ),
    // Any other tag is ignored.
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
  ],
});
