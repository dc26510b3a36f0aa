import { errorMessage } from '@/lib/k8s/text';
import { StoreError } from '@/server/history/protocol';

/** Damage inside a value shows when it is inflated, and not to SQLite. The driver gives some errors no code. */
const DAMAGE = /^(SQLITE_(CORRUPT|NOTADB)|Z_(DATA|BUF)_ERROR)|disk image is malformed|is not a database/;

export function faultOf(error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const message = errorMessage(error);
  const isDamage = DAMAGE.test((error as { code?: string }).code ?? '') || DAMAGE.test(message);
  return new StoreError(isDamage ? 'damaged' : 'failed', message);
}
