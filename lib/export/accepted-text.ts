import { parseId } from '@/lib/k8s/identity';
import { printable } from '@/lib/k8s/printable';
import { counted } from '@/lib/k8s/text';
import type { Accepted, Finding } from '@/lib/k8s/wire';

/** "Accepted by ana until 2027-01-15: Sale week". */
export function acceptedSentence({ reason, by, until, at }: Accepted): string {
  const who = by === undefined ? '' : ` by ${by}`;
  return `Accepted${who}${at ? '' : ' in driftmap.yaml'}${until ? ` until ${until}` : ''}: ${reason}`;
}

/** Lists the accepted findings, except symptoms whose cause is listed. Undefined if there are none. */
export function acceptedText(findings: readonly Finding[]): string | undefined {
  const all = findings.filter(({ accepted }) => accepted);
  const ids = new Set<string | undefined>(all.map(({ id }) => id));
  const lines = all.flatMap(({ accepted, cause, object, message }) => {
    if (accepted === undefined || ids.has(cause)) return [];
    const { namespace } = parseId(object);
    return [`  - ${namespace === null ? '' : `${namespace}: `}${message}`, `    ${acceptedSentence(accepted)}`];
  });
  return all.length === 0
    ? undefined
    : [`${counted(all.length, 'accepted finding')}:`, ...lines].map(printable).join('\n');
}
