// Credentials that are known by their format, whatever they are called.
import { isPlaceholder, isWords, looksRandom, type Mask } from './values';

/** `pattern` captures what comes before the credential, and then the credential. `hint` is a quick test for it. */
type Format = { name: string; hint: string; pattern: RegExp; accepts?: (credential: string, lead: string) => boolean };

/** The prefixes that issuers give their tokens, so that scanners can find them. */
const TOKEN_PREFIXES = [
  ...['gh[pousr]_', 'github_pat_', 'gl(?:pat|ptt|rt|dt|cbt|oas|agent)-', 'glsa_', 'glc_', 'xox[abeprs]-', 'xapp-'],
  ...['[sr]k_(?:live|test)_', 'whsec_', 'AIza', 'GOCSPX-', 'ya29\\.', 'sk-', 'hf_', 'npm_', 'pypi-AgE', 'SG\\.'],
  ...['hv[sbr]\\.', 'do[opr]_v1_', 'dckr_pat_', 'shp(?:at|ss|ca|pa)_', 'tskey-', 'NRAK-', 'AGE-SECRET-KEY-', 'sha256~'],
].join('|');
/** Between the words of a command: a space, a line continuation, or the NUL with which an argument list is joined. */
const GAP = '(?:[ \\t\\0]|\\\\\\r?\\n)';
/** A character that does not end a command. */
const IN_COMMAND = '(?:[^\\n;|&]|(?<=\\\\\\r?)\\n|\\b[&;]\\b)';
const ARGUMENT = `[^\\s\\0"'][^\\s\\0"';]*|(?<=')[^'\\n]+|(?<=")[^"\\n]+`;
const NEXT = `${GAP}+(?!-)`;
const WORD = `[^\\s\\0]{1,256}${GAP}+`;
const USER = `(?:=|${GAP}*)["']?[^\\s\\0:"']{1,128}:`;

/** An `@` other than the one before an image's digest, which every pod's status has. */
const AT = '@(?!sha256:[\\da-f]{64})';

/** The password is the argument after `option`, somewhere in a command that begins with `program`. */
function commandFormat(program: string, option: string): Format {
  const lead = `\\b(?:${program})(?=${GAP})${IN_COMMAND}{0,400}?${GAP}${option}["']?`;
  const pattern = new RegExp(`(${lead})(${ARGUMENT})`, 'g');
  // In `docker run --name mongo -p 80:80`, the option is Docker's.
  return { name: 'password', hint: program, pattern, accepts: (word) => !/^\d+:\d+$/.test(word) };
}

/** The password is the argument directly after `lead`. */
function directiveFormat(hint: string, lead: string): Format {
  const pattern = new RegExp(`(\\b${lead}["']?)(${ARGUMENT})`, 'g');
  return { name: 'password', hint, pattern, accepts: (word) => !/^(is|in|to|for|and|or|not)$/.test(word) };
}

/** In `registry:5000/app@sha256:…` and `web:80?to=a@b`, a port and a path come before the `@`. A database has no such path. */
function isPortAndPath(text: string, lead: string): boolean {
  const rest = /^(?:\d{1,5}|\$[({]\w+[)}])([/?#,].*)/.exec(text)?.[1];
  return rest !== undefined && (/[?&#][\w.-]+=|^,.*:|^#\//.test(rest) || (lead.startsWith(':') && /^[/,]/.test(rest)));
}

const FORMATS: readonly Format[] = [
  {
    name: 'URL password',
    hint: AT,
    pattern:
      /((?:postgres|sql|mariadb|mongodb|rediss?|amqps?)?:\/\/[^\s\0:/"]{0,256}:)((?:(?!:\/\/)[^\s\0"@]){1,2048}(?:@(?![\w-]+[.:][\w.:-]*\/)[^\s\0"'@,?]{0,128}){0,8})(?=@)/g,
    // A password may hold `@` and `/`, up to what looks like a host with a path.
    accepts: (credential, lead) => !isPortAndPath(credential, lead),
  },
  { name: 'URL token', hint: AT, pattern: /(:\/\/)([\w.~%+=-]{16,2048})(?=:?@|:\ufffc)/g, accepts: looksRandom },
  { name: 'URL password', hint: AT, pattern: /((?<![\w.-])[\w.-]{1,64}:)([^\s\0"]{1,256}?)(?=@(?:tcp|unix)\()/g },
  // Without a scheme, only a port tells `user:text@host:5432` from an email address or an image's digest.
  {
    name: 'URL password',
    hint: AT,
    pattern: /((?<![\w./:@-])[\w.-]{1,64}:)([^\s\0"@/:]{1,256})(?=@(?!sha\d+:)[\w.-]{1,253}:\d{2,5}\b)/g,
  },
  // The MongoDB shell's `db.auth("user", "text")`.
  { name: 'password', hint: '\\.auth\\(', pattern: /(\.auth\(["'][^"'\n]{1,128}["'], ?["'])([^"'\n]+)(?=["']\))/g },
  { name: 'URL password', hint: AT, pattern: /(jdbc:oracle:\w+:\w+\/)([^\s\0"@]{1,256})(?=@)/g },
  { name: 'JWT', hint: 'eyJ', pattern: /(?<![\w-])()(eyJ[\w-]{8,}(?:\.[\w-]+){2,4})/g },
  { name: 'AWS key', hint: 'A[KS]IA', pattern: /\b()(A[KS]IA[A-Z\d]{16})\b/g },
  {
    name: 'token',
    hint: TOKEN_PREFIXES,
    // In a log, the token may follow a colour code such as `[32m`.
    pattern: new RegExp(`(?:(?<![\\w.-])|(?<=\\dm))()((?:${TOKEN_PREFIXES})[\\w-]{16,}(?:\\.[\\w-]{8,})*=*)`, 'g'),
    // `sk-` and `hf_` also begin ordinary names.
    accepts: (token) => !/^(sk-|hf_|npm_|SG\.|hv.\.)/.test(token) || /[A-Z].*\d|\d.*[A-Z]|[A-Za-z\d]{20}/.test(token),
  },
  {
    name: 'webhook',
    hint: 'hooks[./]|Webhook/|/bot\\d',
    pattern:
      /(hooks\.slack\.com\/(?:services|workflows|triggers)\/\w+\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/\d+\/|\/IncomingWebhook\/|api\.telegram\.org\/bot\d+:)([\w/-]{8,})/g,
  },
  {
    name: 'Authorization',
    hint: '[Bb]earer |Basic ',
    pattern: /\b((?:[Bb]earer|Basic) +)([\w~+/-][\w.~+/-]{7,}=*)(?![\w:=.~+/-])/g,
    accepts: (credential) => !isWords(credential),
  },
  {
    name: 'password hash',
    hint: '\\$(?:[1256y]|a[pr]|scrypt|pbkdf2)',
    pattern:
      /()(\$(?:[156y]|2[abxy]|apr1|argon2(?:id|i|d)|scrypt|pbkdf2[\w-]{0,8})\$(?:[\w=,.+/-]{1,100}\$){1,4}[\w./+]{12,}=*)/g,
  },
  {
    name: 'password',
    hint: `(?:BY|AS|PASSWORD|by|password) ['"]`,
    pattern: /\b((?:identified (?:with \w+ )?(?:by|as) ['"]|password '))((?<=')[^'\n]+(?=')|(?<=")[^"\n]+(?="))/gi,
  },
  // JAAS lists a broker's users with their passwords.
  { name: 'password', hint: 'LoginModule', pattern: /(\buser_[\w.-]{1,128} ?= ?")([^"\n]+)(?=")/g },
  {
    name: 'password',
    hint: 'login ',
    pattern: /(\blogin \S{1,128}\s{1,16}password )(\S+)/g,
    accepts: (word) => !/^(is|for|and|or)$/.test(word),
  },
  {
    name: 'private key',
    hint: 'LS0tLS1CRUdJT',
    pattern: /()(LS0tLS1CRUdJT[A-Za-z\d+/]+=*)/g,
    accepts: encodesPrivateKey,
  },
  directiveFormat('requirepass|masterauth', '(?:requirepass|masterauth) +(?![-=:])'),
  directiveFormat('auth-pass', `sentinel auth-pass ${WORD}`),
  directiveFormat('stats auth', `stats auth ${USER}`),
  directiveFormat(' on ', 'user \\S{1,128} on (?:\\S{1,128} ){0,8}>'),
  commandFormat('mysql(?:admin|dump)?|mariadb(?:-admin|-dump)?', '-p'),
  commandFormat('(?:redis|valkey)-cli', `-a${NEXT}`),
  commandFormat('sshpass|cqlsh|mongo(?:sh|dump|restore|export|import)?', `-p${NEXT}`),
  commandFormat('(?:docker|podman|helm registry|oras|oc|az) login', `-p${NEXT}`),
  commandFormat('sqlcmd', `-P${GAP}*`),
  commandFormat('ldap(?:search|add|modify|delete|whoami)', `-w${NEXT}`),
  commandFormat('curl|etcdctl', `(?:-u|--user|--proxy-user)${USER}`),
  commandFormat('rabbitmqctl', `(?:add_user|change_password)${GAP}+${WORD}`),
  commandFormat('mc(?=.alias)', `set${GAP}+(?:${WORD}){3}`),
];

const HINTS = FORMATS.map(({ hint }) => new RegExp(hint));
/** Text that does not match holds no credential of a known format. */
export const ANY_FORMAT = new RegExp([...new Set(FORMATS.map(({ hint }) => hint)), 'PRIVATE KEY'].join('|'));

export function maskFormats(text: string, mask: Mask): string {
  return FORMATS.reduce((current, { name, pattern, accepts }, index) => {
    if (!HINTS[index]?.test(current)) return current;
    return current.replace(pattern, (match, lead: string, credential: string) =>
      isPlaceholder(credential) || accepts?.(credential, lead) === false ? match : lead + mask(name, credential),
    );
  }, text);
}

/** The body of a PEM block, up to its END line. */
const PRIVATE_KEY = /(-----BEGIN [A-Z\d ]{0,32}PRIVATE KEY(?: BLOCK)?-----\s*)([^]*?)(?=-----(END|BEGIN) |$)/g;
const BASE64_LINES = /^(?:.*[A-Za-z\d+/]{16}.*\n?|\s*(?:[A-Za-z\d+/=]*|[\w-]+: [\w,-]+)\r?\n)*/;

/** The BEGIN and END lines stay. Of a key that is cut short, the lines of base64 are masked. */
export function maskPrivateKeys(text: string, mask: Mask): string {
  if (!text.includes('PRIVATE KEY')) return text;
  return text.replace(PRIVATE_KEY, (match, begin: string, body: string, next?: string) => {
    const key = (next === 'END' ? body : (BASE64_LINES.exec(body)?.[0] ?? '')).trimEnd();
    // JSON has its line breaks escaped.
    const isMasked = isPlaceholder(key.replace(/^(\\+[nr]|\s)+|(?<!\\)\\+[nr]/g, ''));
    return isMasked ? match : begin + mask('private key', key) + body.slice(key.length);
  });
}

function encodesPrivateKey(base64: string): boolean {
  return Buffer.from(base64, 'base64').includes('PRIVATE KEY');
}
