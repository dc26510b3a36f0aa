import { tryParseJson } from '@/lib/k8s/json';
import { ANY_FORMAT, maskFormats, maskPrivateKeys } from './formats';
import { maskSettings } from './mask-settings';
import type { TextContext } from './setting';
import { StandIns } from './stand-ins';
import type { Mask } from './values';

/** The length of `pw=text`. */
const SHORTEST_CREDENTIAL = 7;
/** A uid, an IP address, a time or a container's id. These seldom repeat, and this is far quicker than `ANY_FORMAT`. */
const NUMERIC = /^(?:containerd:\/\/|cri-o:\/\/)?[\da-f.:TZ-]*$/;
/** A quoted string, which may be cut short. */
const STRING_LITERAL = /"([^"\\\n]*(?:\\.[^"\\\n]*)*)("?)/g;

/** Masks each credential in a text, and leaves the rest as it is. Doing it twice changes nothing. */
export function maskText(text: string, context: TextContext): string {
  if (!mayHoldCredential(text, context)) return text;
  const standIns = new StandIns();
  const mask: Mask = (name, credential) => standIns.add(context.mask(name, standIns.restore(credential)));
  return standIns.restore(applyRules(standIns.hideDigests(text), { ...context, mask }));
}

/** A cheap prefilter, which rejects most text. */
export function mayHoldCredential(text: string, context: Pick<TextContext, 'names'>): boolean {
  if (text.length < SHORTEST_CREDENTIAL) return false;
  return mayHoldSetting(text, context) || (!NUMERIC.test(text) && ANY_FORMAT.test(text));
}

function mayHoldSetting(text: string, { names }: Pick<TextContext, 'names'>): boolean {
  return /[\s\0:=>]/.test(text) && names.stems.test(text);
}

/** A private key goes first, since the name before it would mask only its first line. */
function applyRules(text: string, context: TextContext): string {
  const unescaped = text.includes('\\') ? maskEscaped(text, context) : text;
  const keyless = maskPrivateKeys(unescaped, context.mask);
  return maskFormats(mayHoldSetting(text, context) ? maskSettings(keyless, context) : keyless, context.mask);
}

/** A JSON string may hold a whole file, with its quotes and line breaks escaped. */
function maskEscaped(text: string, context: TextContext): string {
  return text.replace(STRING_LITERAL, (literal, content: string, closing: string) => {
    const inner = content.includes('\\') ? tryParseJson(`"${content}"`) : undefined;
    if (typeof inner !== 'string') return literal;
    const masked = applyRules(inner, context);
    return masked === inner ? literal : JSON.stringify(masked).slice(0, -1) + closing;
  });
}
