// Converts values so that PostgreSQL accepts and returns the same ones as SQLite.
import type { CustomTypesConfig, types } from 'pg';

/** PostgreSQL's text cannot hold NUL, which a name in an Event or an owner reference can. So it is escaped. */
const ESCAPE = '\uffff';

export function encodeValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(encodeValue);
  if (typeof value === 'string') return value.replaceAll(ESCAPE, ESCAPE + ESCAPE).replaceAll('\0', `${ESCAPE}0`);
  // Numeric columns are bigint, so fractions are floored and the Infinity of an open range is clamped.
  if (typeof value !== 'number') return value;
  return Math.max(Number.MIN_SAFE_INTEGER, Math.min(Math.floor(value), Number.MAX_SAFE_INTEGER));
}

function decodeText(text: string): string {
  return text.replace(/\uffff([\uffff0])/g, (_, escaped) => (escaped === '0' ? '\0' : ESCAPE));
}

export function parsersOver(usual: typeof types): CustomTypesConfig {
  const { INT8, BOOL, TEXT } = usual.builtins;
  const own = new Map<number, (text: string) => unknown>([
    [INT8, Number],
    [BOOL, (text) => Number(text === 't')],
    [TEXT, decodeText],
  ]);
  return { getTypeParser: (type) => own.get(type) ?? (usual.getTypeParser(type) as (text: string) => unknown) };
}
