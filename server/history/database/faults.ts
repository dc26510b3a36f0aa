import { errorMessage } from '@/lib/k8s/text';
import { StoreError } from '@/server/history/protocol';

/** Corruption inside a compressed value is detected by zlib, not SQLite. Some driver errors have no code. */
const DAMAGE = /^(SQLITE_(CORRUPT|NOTADB)|Z_(DATA|BUF)_ERROR)|disk image is malformed|is not a database/;

export function faultOf(error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const message = errorMessage(error);
  const isDamage = DAMAGE.test((error as { code?: string }).code ?? '') || DAMAGE.test(message);
  return new StoreError(isDamage ? 'damaged' : 'failed', message);
}
