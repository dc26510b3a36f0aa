/** How a clause refers to what it speaks of: "its pods", "it", "which". */
export type Voice = { subject: string; possessive: string; plural: boolean };

export const IT: Voice = { subject: 'it', possessive: 'its', plural: false };
export const WHICH: Voice = { subject: 'which', possessive: 'whose', plural: false };

const TOO_LONG_TO_QUOTE = /^(.{240}).+/u;
const SINGULARS = new Map([
  ['are', 'is'],
  ['have', 'has'],
  ['do', 'does'],
]);

export function voiceOf(subject: string, plural = false): Voice {
  return { subject, possessive: plural ? `${subject}'` : `${subject}'s`, plural };
}

/** The subject and a verb, given in the plural, that agrees with it: "its pods need", "it needs". */
export function does({ subject, plural }: Voice, verb: string): string {
  return `${subject} ${plural ? verb : (SINGULARS.get(verb) ?? `${verb}s`)}`;
}

/** A controller's message, after a colon, to end a sentence with. Empty if there is no message. */
export function quoting(...messages: (string | undefined)[]): string {
  const text = messages.find(Boolean)?.replace(/\s+/g, ' ').trim().replace(/[.:]$/, '');
  return text ? `: ${text.replace(TOO_LONG_TO_QUOTE, '$1…')}` : '';
}
