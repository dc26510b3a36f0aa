import type { CredentialNames, NameKind } from './names';
import type { Syntax } from './value-extent';
import type { Mask } from './values';

/** `isProse`: the text is a message or a log, where "token: not found" is a sentence and no setting. */
export type TextContext = { names: CredentialNames; mask: Mask; isProse: boolean };

/** A name in a text, and where its value begins. `mayBeProse`: what follows may be the rest of a sentence. */
export type Setting = { name: string; kind: NameKind | undefined; start: number; syntax: Syntax; mayBeProse: boolean };

/** How many characters around a name are read to judge it. The bound keeps masking linear in the size of the text. */
export const NEIGHBOURHOOD = 240;

export function kindOf(name: string, { names }: TextContext): NameKind | undefined {
  return names.stems.test(name) ? names.kindOf(name) : undefined;
}
