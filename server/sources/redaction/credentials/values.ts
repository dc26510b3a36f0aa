// Whether the value under a suspicious name is a credential, or something ordinary such as a path.
import { maskDigestsIn, REDACTED } from '@/lib/k8s/redaction';
import type { NameKind } from './names';
import { startsWithStandIn } from './stand-ins';

/** Gives what stands in for a credential. `name` is what it was given to, or its format. */
export type Mask = (name: string, credential: string) => string;

/** `$(VAR)`, `${VAR}`, `$VAR`, `{{ .Values.x }}` and `%(x)s`. A default, as in `${VAR:-text}`, is no reference. */
const VARIABLES =
  /\$\([^()]{1,200}\)|\$\{(?:[\w.]{1,200}(?::?[?][^{}]{0,200}|:?[-=]?)|(?:env|file|secrets?):[^{}]{1,200})\}|\$?\{\{[^{}]{0,400}\}\}|\$__\w+\{[^{}]{0,200}\}|\$(?:[A-Z_][A-Z\d_]*\b|[a-z_]+\b(?:[.:-][A-Za-z_]+)*$|\d$)|%\(\w+\)s|%[sv]$/g;
/** Looked up in a vault, encrypted, or left for someone to fill in. */
const INDIRECT =
  /^(\$\([^)]*$|\{\{|<[^>]*>$|(vault|env|file|arn|secretref|sm|op|keyring):|ref\+\w+:|ENC[[(]|\{cipher\}|\[(redacted|filtered|hidden)]$)/i;
const KEYWORD =
  /^(true|false|yes|no|on|off|null|nil|none|undefined|enabled?|disabled?|required|optional|auto|always|never|ignore|redacted|string|text|\d{1,3})$/i;
const DURATION = /^((\d+(\.\d+)?(ns|us|ms|s|m|h|d|w)){1,4}|PT?\d+[DHMS])$/;
const PATH =
  /^((\.{0,2}|~)\/[a-z._][a-z\d._-]+(\/[\w.@-]*)*|[A-Z]:\\.*|[\w./-]+\.(pem|key|crt|pub|json|txt|p12|jks|ya?ml|conf))$/;
const RELATIVE_PATH = /^[a-z][a-z\d_.-]*(\/[a-z\d_.-]+){2,}(#\w+)?$/;
const URL = /^[a-z][a-z\d+.-]*:\/\/\S*$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const OBJECT_NAME = /^([a-z\d][a-z\d.-]*[/:])?[a-z\d][a-z\d.-]*$/;
const WORD =
  /^([A-Z]?[a-z]+([A-Z][a-z]+)*|[A-Z]+|\d*|[A-Za-z]{1,2}\d{1,3}[a-z]?|(oauth|auth|sha|base|postgres|route|ldap)\d+)$/i;
const MIXED_CASE = /[A-Z]{2}[a-z]{2}|[a-z][A-Z]{2}/;
/** What kustomize and controllers append to a name. */
const NAME_HASH = /(?<=[a-z]{3})-[a-z\d]{5,10}$/;
const AUTH_SCHEME = /^(Bearer|Basic|Token|ApiKey) +/i;
const SHORTEST_RANDOM = 16;
/** Longer values are documents, and are never ordinary words or paths. */
const LONGEST_ORDINARY = 1024;

/** Masks the value if its name makes it a credential. A scheme such as "Bearer" and the space around it stay. */
export function maskNamed(name: string, kind: NameKind | undefined, value: string, mask: Mask): string {
  if (kind === undefined || kind === 'descriptive' || kind === 'exempt') return value;
  const trimmed = value.trim();
  const credential = trimmed.replace(AUTH_SCHEME, '');
  if (!isCredential(name, kind, credential)) return value;
  const end = value.trimEnd().length;
  return value.slice(0, end - credential.length) + mask(name, credential) + value.slice(end);
}

function isCredential(name: string, kind: NameKind, value: string): boolean {
  if (isPlaceholder(value)) return false;
  if (kind === 'always') return true;
  // A PEM block has a rule of its own, which leaves certificates readable.
  if (value.includes('-----BEGIN ') || isOrdinary(value)) return false;
  if (kind === 'credential') return true;
  if (/\s|^[{[]/.test(value)) return false;
  if (looksRandom(value)) return true;
  if (kind === 'key') return false;
  // In the environment, `DB_SECRET=changeme` is a value, and `DB_SECRET=db-credentials` a name.
  if (/^[A-Z_]*SECRET$/.test(name) && !/[-./]/.test(value) && !/(EXISTING|TLS|PULL)_SECRET$/.test(name)) return true;
  return !(isWords(value) || (kind === 'secret-name' && OBJECT_NAME.test(value)));
}

/** Stands for a credential that is kept elsewhere, or has been masked already. */
export function isPlaceholder(value: string): boolean {
  if (!/[\p{L}\d]/u.test(value) || startsWithStandIn(value) || maskDigestsIn(value) === REDACTED) return true;
  if (INDIRECT.test(value)) return true;
  const rest = value.length > LONGEST_ORDINARY ? value : value.replace(VARIABLES, '');
  return rest !== value && (!/[\p{L}\d]{3}/u.test(rest) || PATH.test(rest));
}

function isOrdinary(value: string): boolean {
  if (value.length > LONGEST_ORDINARY) return false;
  if ([KEYWORD, DURATION, PATH, URL].some((pattern) => pattern.test(value))) return true;
  return RELATIVE_PATH.test(value) && !looksRandom(value);
}

/** Reads as words, as names and modes do: `db-credentials`, `SCRAM-SHA-256`, `InjectedIdentity`. */
export function isWords(value: string): boolean {
  if (value.length > LONGEST_ORDINARY || MIXED_CASE.test(value)) return false;
  return value
    .replace(NAME_HASH, '')
    .split(/[-_./:,*]/)
    .every((word) => WORD.test(word));
}

/** Has a long run of letters and digits in no order, as hex and base64 do. */
export function looksRandom(value: string): boolean {
  if (UUID.test(value)) return true;
  const runs = value.split(/[A-Z]/.test(value) ? /[^A-Za-z\d+/]/ : /[^a-z\d]/);
  return runs.some((run) => run.length >= SHORTEST_RANDOM && (run.match(/\d+|[A-Z]{2,}(?=[a-z])/g)?.length ?? 0) >= 2);
}
