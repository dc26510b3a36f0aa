import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { Block, Span } from '@/lib/learn/model';

export type Words = Span[];
/** False, empty and undefined pieces are left out, so that a clause can be written as `condition && clause`. */
export type Piece = Span | Words | false | undefined;

const MARKUP = /(`[^`]+`|\*[^*]+\*)/;

/** Parses `code` and *term* markup. Use it only on Driftmap's own sentences, never on text from a cluster. */
export function marked(text: string): Words {
  return text.split(MARKUP).flatMap((part, at): Words => {
    if (at % 2 === 0) return part === '' ? [] : [part];
    return [part.startsWith('`') ? { code: part.slice(1, -1) } : { strong: part.slice(1, -1) }];
  });
}

/**
 * A template tag. The literal text is parsed by `marked`. Interpolated values may come from a cluster, and are not
 * parsed.
 */
export function say(literals: TemplateStringsArray, ...pieces: Piece[]): Words {
  return merged(literals.flatMap((literal, at) => [...marked(literal), ...wordsOf(pieces[at])]));
}

export function code(text: string): Span {
  return { code: text };
}

export function link(id: ObjectId): Span {
  return { object: id, label: parseId(id).name };
}

/** "Deployment web". */
export function called(id: ObjectId): Words {
  return say`${parseId(id).kind} ${link(id)}`;
}

/** "Deployment web in shop", unless that is the namespace being spoken of. */
export function placed(id: ObjectId, home?: string | null): Words {
  const { namespace } = parseId(id);
  return say`${called(id)}${namespace !== null && namespace !== home && say` in ${code(namespace)}`}`;
}

/** "a", "a and b", "a, b, c and 4 more". */
export function series(pieces: readonly Piece[], most = 4): Words {
  const all = kept(pieces);
  const rest = counted(all.length - most + 1, 'more', 'more');
  const shown = all.length > most ? [...all.slice(0, most - 1), [rest]] : all;
  const before = (at: number): string => (at === 0 ? '' : at === shown.length - 1 ? ' and ' : ', ');
  return merged(shown.flatMap((words, at) => [before(at), ...words]));
}

/** The form that goes with a count: `agree(2, 'runs', 'run')`. */
export function agree(count: number, one: string, several: string): string {
  return count === 1 ? one : several;
}

export function paragraph(...sentences: Piece[]): Block[] {
  const spans = merged(kept(sentences).flatMap((words, at) => (at === 0 ? words : [' ', ...words])));
  return spans.length === 0 ? [] : [{ paragraph: spans }];
}

export function bullets(pieces: readonly Piece[]): Block[] {
  const list = kept(pieces);
  return list.length === 0 ? [] : [{ list }];
}

function wordsOf(piece: Piece): Words {
  if (!piece) return [];
  return Array.isArray(piece) ? piece : [piece];
}

function kept(pieces: readonly Piece[]): Words[] {
  return pieces.map(wordsOf).filter(({ length }) => length > 0);
}

function merged(spans: Words): Words {
  const words: Words = [];
  for (const span of spans) {
    const last = words.at(-1);
    if (typeof span === 'string' && typeof last === 'string') words[words.length - 1] = last + span;
    else if (span !== '') words.push(span);
  }
  return words;
}
