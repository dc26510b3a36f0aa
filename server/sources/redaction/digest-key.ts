import { createHash, createHmac, randomBytes } from 'node:crypto';
import { EMPTY_DIGEST, formatDigest } from '@/lib/k8s/redaction';

/** Turns credentials into keyed digests, so that a change shows and the value does not. */
export class DigestKey {
  /** Tells keys apart, and is in each digest. */
  readonly id: string;

  /** Without a secret, the key lives and dies with the process. */
  constructor(readonly secret: Buffer = randomBytes(32)) {
    this.id = createHash('sha256').update(secret).digest('hex').slice(0, 8);
  }

  /** Bound to the object and the entry's name, so that equal values in two places do not look equal. */
  digest(object: string, entry: string, value: Buffer | string): string {
    if (value.length === 0) return formatDigest(this.id, EMPTY_DIGEST);
    const hmac = createHmac('sha256', this.secret)
      .update(JSON.stringify([object, entry]))
      .update(value);
    return formatDigest(this.id, hmac.digest('hex').slice(0, 32));
  }
}
