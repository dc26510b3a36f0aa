import type { Json } from './json';

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const BINARY_PREFIXES = ['K', 'M', 'G', 'T', 'P', 'E'];
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** In billionths, the API's finest unit, so that equal quantities are exactly equal. It rounds up, as the API does. */
function nanosOf(value: Json | undefined): bigint | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = QUANTITY.exec(String(value).trim()) ?? [];
  if (whole + fraction === '') return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_PREFIXES.indexOf(binary ?? '') + 1);
  const shift = 9 - fraction.length + (DECIMAL_EXPONENTS[decimal ?? ''] ?? Number(exponent ?? 0));
  const scale = 10n ** BigInt(Math.abs(shift));
  const nanos = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -nanos : nanos;
}

/** A Kubernetes quantity in its base unit (cores, bytes), or undefined for anything else. */
export function parseQuantity(value: Json | undefined): number | undefined {
  const nanos = nanosOf(value);
  return nanos === undefined ? undefined : Number(`${nanos}e-9`);
}

/** Orders by value, so `1000m` equals `1`. Undefined unless both are quantities. */
export function compareQuantities(a: Json | undefined, b: Json | undefined): number | undefined {
  const [left, right] = [nanosOf(a), nanosOf(b)];
  if (left === undefined || right === undefined) return undefined;
  return left < right ? -1 : Number(left > right);
}

/** "250m", "1.5". */
export function formatCpu(cores: number): string {
  const millis = cores > 0 ? Math.max(1, Math.round(cores * 1000)) : 0;
  return millis > 0 && millis < 1000 ? `${millis}m` : String(Math.round(millis / 10) / 100);
}

/** "512Mi", "1.5Gi". */
export function formatMemory(bytes: number): string {
  let [amount, unit] = [bytes, ''];
  for (const prefix of BINARY_PREFIXES) {
    if (Math.round(amount) < 1024) break;
    [amount, unit] = [amount / 1024, `${prefix}i`];
  }
  return `${amount < 100 ? Math.round(amount * 10) / 10 : Math.round(amount)}${unit}`;
}
