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
/** Between the words of a command: spaces, or the NUL with which an argument list is joined. */
const GAP = '[ \\t\\0]';
const ARGUMENT = `[^\\s\\0"'][^\\s\\0"';]*|(?<=')[^'\\n]+|(?<=")[^"\\n]+`;

function commandFormat(program: string, flag: string): Format {
  const pattern = new RegExp(`(\\b(?:${program})(?=${GAP})[^\\n;|&]{0,300}?${GAP}${flag}["']?)(${ARGUMENT})`, 'g');
  return { name: 'password', hint: program, pattern };
}

const FORMATS: readonly Format[] = [
  {
    name: 'URL password',
    hint: '@',
    pattern:
      /(:\/\/[^\s\0:/"]{0,256}:)((?:(?!:\/\/)[^\s\0"@]){1,2048}(?:@(?![\w-]+[.:][\w.:-]*\/)[^\s\0"'@,?]{0,128}){0,8})(?=@)/g,
    // A password may hold `@` and `/`, up to what looks like a host with a path.
    // In `registry:5000/app@sha256:…` this is a port and a path.
    accepts: (credential) => !/^(\d+|\$[({]\w+[)}])[/?#,]/.test(credential),
  },
  { name: 'URL token', hint: '@', pattern: /(:\/\/)([\w.~%+=-]{16,2048})(?=:?@|:\ufffc)/g, accepts: looksRandom },
  { name: 'URL password', hint: '@', pattern: /((?<![\w.-])[\w.-]{1,64}:)([^\s\0"]{1,256}?)(?=@(?:tcp|unix)\()/g },
  { name: 'URL password', hint: '@', pattern: /(jdbc:oracle:\w+:\w+\/)([^\s\0"@]{1,256})(?=@)/g },
  { name: 'JWT', hint: 'eyJ', pattern: /(?<![\w-])()(eyJ[\w-]{8,}(?:\.[\w-]+){2,4})/g },
  { name: 'AWS key', hint: 'A[KS]IA', pattern: /\b()(A[KS]IA[A-Z\d]{16})\b/g },
  {
    name: 'token',
    hint: TOKEN_PREFIXES,
    pattern: new RegExp(`(?<![\\w.-])()((?:${TOKEN_PREFIXES})[\\w-]{16,}(?:\\.[\\w-]{8,})*=*)`, 'g'),
    // `sk-` and `hf_` also begin ordinary names.
    accepts: (token) => !/^(sk-|hf_|npm_|SG\.|hv.\.)/.test(token) || /[A-Z].*\d|\d.*[A-Z]|[A-Za-z\d]{20}/.test(token),
  },
  {
    name: 'webhook',
    hint: 'hooks[./]|/bot\\d',
    pattern:
      /(hooks\.slack\.com\/(?:services|workflows|triggers)\/\w+\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/\d+\/|api\.telegram\.org\/bot\d+:)([\w/-]{8,})/g,
  },
  {
    name: 'Authorization',
    hint: 'B(?:earer|asic) ',
    pattern: /\b((?:Bearer|Basic) +)([\w~+/-][\w.~+/-]{7,}=*)(?![\w:=.~+/-])/g,
    accepts: (credential) => !isWords(credential),
  },
  { name: 'password hash', hint: '\\$(?:2[aby]|apr1)\\$', pattern: /()(\$(?:2[aby]\$\d\d|apr1)\$[\w./$]{20,})/g },
  {
    name: 'password',
    hint: "(?:BY|PASSWORD|by|password) '",
    pattern: /\b((?:identified by|password) ')([^'\n]+)(?=')/gi,
  },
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
  commandFormat('mysql(?:admin|dump)?|mariadb(?:-admin|-dump)?', '-p'),
  commandFormat('redis-cli', `-a${GAP}+`),
  commandFormat('sshpass|(?:docker|helm registry|oras) login', `-p${GAP}+`),
  commandFormat('curl', `(?:-u|--user)${GAP}+["']?[^\\s\\0:"']{1,128}:`),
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
