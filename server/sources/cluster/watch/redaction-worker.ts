// A thread of the RedactionPool. The build bundles it as dist/redaction-worker.js.
import { isTooDeep } from '@/lib/k8s/nesting';
import { TransportError } from '@/server/sources/cluster/connect/errors';
import { DigestKey } from '@/server/sources/redaction/digest-key';
import { Redactor } from '@/server/sources/redaction/redactor';
import { readPage } from './items';
import type { PageTask, RedactedPage } from './redaction-pool';

/** A pool has one key and one set of rules for life. */
let redactor: Redactor | undefined;

export default function redactPage({ bytes, type, secret, settings }: PageTask): RedactedPage {
  const own = (redactor ??= new Redactor(new DigestKey(Buffer.from(secret)), settings));
  try {
    const { items } = readPage(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), type);
    return Array.from(items, ({ object }) => {
      if (isTooDeep(object)) return undefined;
      const safe = own.object(object);
      return safe === object ? 'unchanged' : { json: JSON.stringify(safe) };
    });
  } catch (error) {
    // The watcher meets the same fault in the page, and reports it.
    if (error instanceof TransportError) return [];
    throw error;
  }
}
