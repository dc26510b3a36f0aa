const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** `setTimeout` overflows at about 24.8 days. */
export const LONGEST_WAIT = '24d';

/** "90s" or "1d12h" in milliseconds, and 0 for anything else. */
export function durationOf(text: string): number {
  const parts = /^(\d+[smhd])+$/.test(text) ? [...text.matchAll(/(\d+)(\D)/g)] : [];
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
