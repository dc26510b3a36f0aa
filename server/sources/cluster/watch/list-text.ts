import { Field } from '@/lib/k8s/field';
import { tryParseJson, type Json } from '@/lib/k8s/json';
import { parseJson, TransportError } from '@/server/sources/cluster/connect/errors';

/** How the API server writes a list of a built-in kind, and where one of its items may end and the next begin. */
const OPENING = /^(\{"kind":"\w+List","apiVersion":"[^"]*","metadata":\{[^{}]*\}),"items":\[(?=\{)/;
const MOST_OPENING_BYTES = 4096;
const SEAM = Buffer.from('},{"metadata":{');
const CLOSING = ']}';
/** Each false seam costs a parse. An item with more than these is read together with the rest of its page. */
const MOST_FALSE_SEAMS = 8;

/** `json` is the text that the value was parsed from, which saves writing it out again. */
export type Item = { value: Json | undefined; json?: string };
export type ListText = { metadata: Field; items: Iterable<Item>; /** It may be a little high. */ count: number };

/**
 * Reads one page of a list. Where it can, it parses each item only when that is asked for: the item is then garbage
 * before the collector has copied it, and no parse holds the thread for long. Such an item opens with `head`.
 */
export function readList(bytes: Buffer, head: string): ListText {
  const [opening, list = ''] = OPENING.exec(bytes.toString('utf8', 0, MOST_OPENING_BYTES)) ?? [];
  const end = bytes.lastIndexOf(CLOSING);
  if (opening === undefined || bytes.toString('utf8', end).trimEnd() !== CLOSING) return readWhole(bytes.toString());
  const seams: number[] = [];
  for (let at = bytes.indexOf(SEAM); at !== -1; at = bytes.indexOf(SEAM, at + SEAM.length)) seams.push(at);
  return {
    metadata: new Field(parseJson(`${list}}`)).get('metadata'),
    items: { [Symbol.iterator]: () => itemsBetween(bytes.subarray(0, end), Buffer.byteLength(opening), seams, head) },
    count: seams.length + 1,
  };
}

/** A seam may lie inside an item. What comes before it is then no whole value, and does not parse. */
function* itemsBetween(bytes: Buffer, first: number, seams: readonly number[], head: string): Generator<Item> {
  let [start, falseSeams] = [first, 0];
  for (const seam of seams) {
    const json = head + bytes.toString('utf8', start + 1, seam + 1);
    const value = tryParseJson(json);
    if (value !== undefined) {
      [start, falseSeams] = [seam + 2, 0];
      yield { value, json };
    } else if (++falseSeams > MOST_FALSE_SEAMS) break;
  }
  for (const value of parseJson(`[${bytes.toString('utf8', start)}]`) as Json[]) yield { value };
}

function readWhole(text: string): ListText {
  const list = new Field(parseJson(text));
  const { value } = list.get('items');
  if (list.get('kind').string === 'Status' && list.get('status').string === 'Success') {
    throw new TransportError('NO_OBJECTS', 'the answer is a Status, and not a list');
  }
  // Taking any other answer for an empty list would sweep every object away.
  if (!Array.isArray(value) && value !== null && !list.get('kind').string?.endsWith('List')) {
    throw new TransportError('MALFORMED', 'the answer is not a list');
  }
  const items = Array.isArray(value) ? value.map((item) => ({ value: item })) : [];
  return { metadata: list.get('metadata'), items, count: items.length };
}
