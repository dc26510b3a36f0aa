// Asks about a fault as an assistant would: two MCP calls, the second made from the text of the first.
import type { Assistant } from '@/server/http/mcp/testing/client';
import type { Fault } from './faults';

export type Consultation = { hasReached: boolean; answers: string[] };

/** The cause is reached if the second answer gives a root cause, and leads with the staged change and its field. */
export async function consult(assistant: Assistant, fault: Fault): Promise<Consultation> {
  const list = await assistant.text('list_incidents', { namespace: fault.name });
  const object = /^ {2}object +(.+)$/m.exec(list)?.[1];
  if (object === undefined) return { hasReached: false, answers: [list] };
  const explained = await assistant.text('explain_object', { object });
  const [, kind, name] = /^.* Likeliest cause: (\S+) (?:\S+?\/)?(\S+) was /.exec(explained) ?? [];
  const isRight =
    fault.change === undefined
      ? kind === undefined
      : `${kind}/${name}` === fault.object && explained.includes(fault.field ?? '');
  return { hasReached: isRight && /^cause /m.test(explained), answers: [list, explained] };
}
