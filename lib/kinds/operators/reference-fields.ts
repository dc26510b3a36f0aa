import type { KindKey } from '@/lib/k8s/identity';
import { OPERATOR_ROWS } from './tables';

/** `spec.rootCAs[].secret` gives `rootCAs.secret`. */
function lastTwoKeys(path: string): string {
  return path
    .replace(/\[[^\]]*\]/g, '')
    .split('.')
    .slice(-2)
    .join('.');
}

/** For each kind, the fields that its table calls references, as `parent.key`. Masking must leave the names in them. */
export const REFERENCE_FIELDS: ReadonlyMap<KindKey, ReadonlySet<string>> = new Map(
  OPERATOR_ROWS.map(({ key, row }) => [key, new Set(row.references?.map(({ path }) => lastTwoKeys(path)))]),
);
