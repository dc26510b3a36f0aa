// Cuts a large file into small ones that hold the same objects, so that it is never in memory as one text or one value.

/** Add `linesBefore` to a line number in the part to get its line number in the file. */
export type Part = { bytes: Buffer; linesBefore: number };

/** `cuts` are where each run of items begins, and then where the last one ends. */
type List = { cuts: number[]; tail: Buffer; end: number; isCutShort?: boolean };

export const PART_BYTES = 1 << 20;

const [NEWLINE, QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('\n"\\,[]{}');
/** A byte order mark, a separator, comments and blank lines. The text is read as Latin-1, so its indexes count bytes. */
const LEAD = /^(?:\xef\xbb\xbf)?(?:(?:---)?[ \t]*(?:#.*)?\r?\n)*/;
/** Each ends where a document begins. */
const BOUNDARY = /\n(?=---\s)|\}[ \t\r]*\n(?=\{)/g;
const APPENDED_DUMP = /\n(?=apiVersion:)/g;
const LIST_KEY = /(apiVersion|kind|metadata):.*\r?\n?(?:[ \t].*\r?\n?)*/y;
/** Search windows overlap by this many bytes, the longest that a match can be. */
const OVERLAP = 1024;

/** Cuts between documents, and between the items of a list. Each run of items gets a copy of its list's other fields. */
export function* splitFile(file: Buffer, size = PART_BYTES): Generator<Part> {
  let [counted, lines] = [0, 0];
  const linesBefore = (index: number): number => {
    lines += countLines(file.subarray(counted, index));
    counted = index;
    return lines;
  };
  for (let at = 0; at < file.length;) {
    const rest = file.subarray(at);
    const window = rest.toString('latin1', 0, size);
    const boundary = rest.length <= size ? rest.length : lastBoundary(window);
    const list = boundary === undefined ? (jsonList(rest, window, size) ?? yamlList(rest, window, size)) : undefined;
    const head = rest.subarray(0, list?.cuts[0]);
    // An ordinary object may also have an `items` field. Unlike a List, it has a name.
    if (list === undefined || /\bname"?:/.test(head.toString('latin1') + list.tail.toString('latin1'))) {
      const end = boundary ?? search(rest, BOUNDARY, size - OVERLAP);
      yield { bytes: rest.subarray(0, end), linesBefore: linesBefore(at) };
      at += end;
      continue;
    }
    const { cuts, tail, isCutShort } = list;
    for (const [index, start] of cuts.slice(0, -1).entries()) {
      const items = rest.subarray(start + Number(rest[start] === COMMA), cuts[index + 1]);
      const isOpen = isCutShort && index === cuts.length - 2;
      const bytes = Buffer.concat(isOpen ? [head, items] : [head, items, tail]);
      yield { bytes, linesBefore: linesBefore(at + start) - countLines(head) };
    }
    at += list.end;
  }
}

export function countLines(bytes: Buffer): number {
  let count = 0;
  for (let index = 0; index < bytes.length; index++) if (bytes[index] === NEWLINE) count++;
  return count;
}

function leadOf(window: string): number {
  return LEAD.exec(window)?.[0].length ?? 0;
}

function lastBoundary(window: string): number | undefined {
  const lead = leadOf(window);
  const last = (pattern: RegExp): number | undefined =>
    Array.from(window.matchAll(pattern), (match) => match.index + match[0].length).findLast((index) => index > lead);
  // kubectl sorts keys, so each dump that was appended with `>>` begins with this one.
  const isDump = window.startsWith('apiVersion:', lead) && /^(items| {2}uid| {2}resourceVersion):/m.test(window);
  return last(BOUNDARY) ?? (isDump ? last(APPENDED_DUMP) : undefined);
}

/** The end offset of the first match at or after `from`, or the buffer's length if there is none. */
function search(bytes: Buffer, pattern: RegExp, from: number): number {
  const step = 16 * OVERLAP;
  for (let at = Math.max(0, from); at < bytes.length; at += step) {
    const [match] = bytes.toString('latin1', at, at + step + OVERLAP).matchAll(pattern);
    if (match && match.index < step) return at + match.index + match[0].length;
  }
  return bytes.length;
}

function yamlList(bytes: Buffer, window: string, size: number): List | undefined {
  const key = /^items:[ \t]*\r?\n/m.exec(window);
  const start = key ? key.index + key[0].length : leadOf(window);
  const indent = /^ *(?=-\s)/.exec(window.slice(start))?.[0];
  if (indent === undefined) return undefined;
  const stop = search(bytes, /\n(?=[^\s#-]|-\S)/g, start);
  const [items, nextItem] = [bytes.subarray(0, stop), new RegExp(`\\n(?=${indent}-\\s)`, 'g')];
  const cuts = [start];
  for (let at = start; at < stop; cuts.push(at)) at = search(items, nextItem, at + size);

  const [head, after] = [window.slice(0, start), bytes.toString('latin1', stop, stop + 64 * OVERLAP)];
  let tail = '';
  for (LIST_KEY.lastIndex = 0; key;) {
    const [field, name = ''] = LIST_KEY.exec(after) ?? [];
    if (field === undefined || new RegExp(`(^|\xbf)${name}:`, 'm').test(head + tail)) break;
    tail += field;
  }
  return { cuts, tail: Buffer.from(tail, 'latin1'), end: stop + tail.length };
}

function jsonList(bytes: Buffer, window: string, size: number): List | undefined {
  const start = leadOf(window);
  const opening = /^\s*([[{])/.exec(window.slice(start))?.[1];
  if (opening === undefined) return undefined;
  const itemDepth = opening === '[' ? 1 : 2;
  const cuts: number[] = [];
  let [depth, last, stop] = [0, 0, 0];
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === COMMA) {
      if (depth === itemDepth && last > 0 && stop === 0 && at - last >= size) cuts.push((last = at));
    } else if (byte === OPEN_LIST || byte === OPEN_MAP) {
      if (++depth !== itemDepth || last > 0 || byte !== OPEN_LIST) continue;
      const isItems = depth === 1 || /[\s,{]"?items"?\s*:\s*$/.test(window.slice(Math.max(0, at - 32), at));
      if (isItems && at < size) cuts.push((last = at + 1));
    } else if (byte === CLOSE_LIST || byte === CLOSE_MAP) {
      if (depth-- === itemDepth && last > 0) stop ||= at;
      if (depth > 0) continue;
      return last === 0 ? undefined : { cuts: [...cuts, stop], tail: bytes.subarray(stop, at + 1), end: at + 1 };
    }
  }
  if (last === 0) return undefined;
  const tail = Buffer.from(itemDepth === 1 ? ']' : ']}');
  return { cuts: [...cuts, bytes.length], tail, end: bytes.length, isCutShort: true };
}
