// Whether the value under a suspicious name is a credential, or something ordinary such as a path.
import { maskDigestsIn, REDACTED } from '@/lib/k8s/redaction';
import type { NameKind } from './names';
import { startsWithStandIn } from './stand-ins';

/** Returns the replacement for a credential. `name` is the setting's name, or the credential's format. */
export type Mask = (name: string, credential: string) => string;

/** `$(VAR)`, `${VAR}`, `$VAR`, `{{ .Values.x }}` and `%(x)s`. A default, as in `${VAR:-text}`, is no reference. */
const VARIABLES =
  /\$\([^()]{1,200}\)|\$\{(?:[\w.]{1,200}(?::?[?][^{}]{0,200}|:?[-=]?)|(?:env|file|secrets?):[^{}]{1,200})\}|\$?\{\{[^{}]{0,400}\}\}|\$__\w+\{[^{}]{0,200}\}|\$(?:[A-Z_][A-Z\d_]*\b|[a-z_]+\b(?:[.:-][A-Za-z_]+)*$|\d$)|%\(\w+\)s|%[sv]$/g;
/** Looked up in a vault, encrypted, or left for someone to fill in. */
const INDIRECT =
  /^(\$\([^)]*$|\$\(\(|\{\{|<[^>]*>$|(vault|env|file|arn|secretref|keyring):|(sm|op):\/|ref\+\w+:|ENC[[(]|\{cipher\}|\[(redacted|filtered|hidden)]$)/i;
const KEYWORD =
  /^(true|false|yes|no|on|off|null|nil|none|undefined|enabled?|disabled?|required|optional|auto|always|never|ignore|redacted|filtered|hidden|string|text|\d{1,3})$/i;
const DURATION =
  /^((\d+(\.\d+)?(ns|us|ms|s|m|h|d|w|y)){1,4}|PT?\d+[DHMS]|\d+ ?((milli)?sec(ond)?|min(ute)?|hour|day|week|month|year)s?)$/;
/** A path that is recognizable by its first folder or its extension. */
const KNOWN_PATH =
  /^((\.\.?|~|\/(var|etc|run|mnt|opt|home|tmp|usr|srv|app|data|vault))\/[\w./@-]*|(secrets?|kv|alias|tls|ssl|pki|certs?|keys?)\/[a-z][a-z\d_.-]*|[A-Z]:\\.*|id_(rsa|ecdsa|ed25519)|[\w./-]+\.(pem|key|crt|pub|json|txt|p12|jks|ya?ml|conf|tar|t?gz|zip))$/;
/** Any other path is absolute or has three parts. Base64 has slashes too, but also capitals that begin no word. */
const PATH = /^(\/[A-Za-z._][\w.-]+|[a-z][\w.-]*\/[\w.@-]+(?=\/))(\/[\w.@-]*)*(#\w+)?$/;
const STRAY_CAPITAL = /(?<=[a-z\d])[A-Z](?![a-z]{2})|[A-Z](\d|[A-Z][a-z]|[a-z](?![a-z]))/;
/** The sources of `passwd` in nsswitch.conf. */
const NAME_SERVICES = /^(files|compat|sss)( +[a-z]+)*$/;
/** The label of a form, as a file of translations holds it: "Forgot your password?". */
const PHRASE = /^\p{Lu}\p{Ll}*( [\p{L}',]+)+[.?!:]*$/u;
const LABEL_WORD = /forgot|reset|invalid|\benter|confirm|wrong|incorrect|expired|required|missing|\byour\b/i;
const AUTH_MODE =
  /^(basic|digest|bearer|token|o?auth\d?|oidc|openid|ldap|saml|sso|jwt|m?tls|ssl|cert(ificate)?|kerberos|gssapi|ntlm|sasl|plain|login|md5|trust|peer|iam|anonymous|internal|external|local|native|default|simple|header|proxy|apikey|need|want|require|request|kubernetes|aws|azure|google|github|gitlab|keycloak)$/i;
/** `admin:text`, but not `host:6379`. */
const USER_AND_PASSWORD = /^[\w.@-]+:(?!\d{1,5}$)[^:/]+$/;
const SECRET_NOUN =
  /(^|[-./])(secrets?|creds?|credentials?|certs?|tls|ca|keys?|token|auth|config|user|db|postgres(ql)?|mysql|redis|registry|app)([-./]|$)/;
const URL = /^[a-z][a-z\d+.-]*:\/\/\S*$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const OBJECT_NAME = /^([a-z\d][a-z\d.-]*[/:])?[a-z\d][a-z\d.-]*$/;
const WORD =
  /^([A-Z]?[a-z]+([A-Z][a-z]+)*|[A-Z]+|\d*|[A-Za-z]{1,2}\d{1,3}[a-z]?|(oauth|auth|sha|base|postgres|route|ldap)\d+)$/i;
const MIXED_CASE = /[A-Z]{2}[a-z]{2}|[a-z][A-Z]{2}/;
/** What kustomize and controllers append to a name. */
const NAME_HASH = /(?<=[a-z]{3})-[a-z\d]{5,10}$/;
export const AUTH_SCHEMES = '[Bb]earer|Basic|Token|ApiKey';
const AUTH_SCHEME = new RegExp(`^(${AUTH_SCHEMES}) +`, 'i');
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
  if (value.includes('-----BEGIN ') || isOrdinary(name, value)) return false;
  if (kind === 'credential') return true;
  if (/\s|^[{[]/.test(value)) return false;
  if (looksRandom(value)) return true;
  if (kind === 'key') return false;
  if (/(auth|creds|credentials?)$/i.test(name) && USER_AND_PASSWORD.test(value)) return true;
  // In an environment variable, plain words are a credential unless they look like an auth mode or a Secret's name.
  if (/^[A-Z\d_]*_(AUTH|PAT)$/.test(name) && /^[a-z]+$/i.test(value) && !/[a-z][A-Z]/.test(value)) {
    return !AUTH_MODE.test(value);
  }
  if (/^[A-Z\d_]*SECRET$/.test(name) && (kind === 'ambiguous' || /(TOKEN|KEY)_SECRET$/.test(name))) {
    return !isSecretName(value);
  }
  return !(isWords(value) || (kind === 'secret-name' && OBJECT_NAME.test(value)));
}

/** `db-credentials`, but not `correct-horse-battery` or `super-secret`. */
export function isSecretName(value: string): boolean {
  if (value === 'regcred') return true;
  if (!/[-./]/.test(value) || /^(super|top|very|change)-/.test(value)) return false;
  return isWords(value) && (value.includes('/') || SECRET_NOUN.test(value));
}

/** Stands for a credential that is kept elsewhere, or has been masked already. */
export function isPlaceholder(value: string): boolean {
  if (!/[\p{L}\d]/u.test(value) || startsWithStandIn(value) || maskDigestsIn(value) === REDACTED) return true;
  if (INDIRECT.test(value)) return true;
  const rest = value.length > LONGEST_ORDINARY ? value : value.replace(VARIABLES, '');
  return rest !== value && (!/[\p{L}\d]{3}/u.test(rest) || isPath(rest));
}

function isOrdinary(name: string, value: string): boolean {
  if (value.length > LONGEST_ORDINARY) return false;
  if ([KEYWORD, DURATION, URL].some((pattern) => pattern.test(value)) || isPath(value)) return true;
  return (
    (name === 'passwd' && NAME_SERVICES.test(value)) || (PHRASE.test(value) && LABEL_WORD.test(`${name} ${value}`))
  );
}

function isPath(value: string): boolean {
  return (
    KNOWN_PATH.test(value) || (PATH.test(value) && !STRAY_CAPITAL.test(value) && !looksRandom(value.toLowerCase()))
  );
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
  return runs.some((run) => {
    const breaks = run.length < 12 ? 0 : (run.match(/\d+|[A-Z]{2,}(?=[a-z])/g)?.length ?? 0);
    return breaks >= (run.length < 16 ? 4 : 2);
  });
}
