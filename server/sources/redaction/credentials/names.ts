// What the name of a variable, flag, key or field says about its value.
import type { Config } from '@/lib/config/schema';
import { globPattern } from '@/lib/k8s/glob';

export type NameKind =
  /** `DB_PASSWORD`, `apiKey`: the value is a credential unless it is plainly something else, such as a path. */
  | 'credential'
  /** `secret`, `auth`: the value is as often a name or a mode. */
  | 'ambiguous'
  /** `existingSecret`: the value should be the name of a Secret. */
  | 'secret-name'
  /** `STRIPE_KEY`, `salt`: only a random-looking value is a credential. */
  | 'key'
  /** `tokenFile`, `username`: the value describes a credential, and is none. */
  | 'descriptive'
  /** Listed in `driftmap.yaml`, or an entry of a Secret. */
  | 'always'
  | 'exempt';

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** Every built-in credential name contains one of these. */
const STEMS =
  'pass|pw|psk|token|secret|key|auth|cred|salt|pepper|cookie|sig|pat(?![a-z])|secureJson|headerValue|community|honeycomb';
const PASSWORD =
  /(passwords?|passwd|passphrase|passcode|pass|pwd?|token|(api|access|private|license|auth|secret)key|apikeys)$|^(psk|masterauth|authorization)$/;
const COLLECTION = /^(secrets|tokens|credentials|creds|apikeys|secretenv|stringdata)$/;
/** `clientSecret` is a value, and `tlsSecret` names a Secret. */
const OWN_SECRET = wordSet(`client jwt api app application session cookie shared signing hmac oauth oidc consumer
  encryption nextauth csrf totp otp hash bind`);
const NAMED_SECRET = wordSet(`existing tls ssl pull from cert certs certificate ca password token key credential
  credentials creds config env external kubernetes k8s kubeconfig target source destination registry`);
const OWN_KEY = wordSet(`api access private license licence encryption signing master app application auth client
  account shared subscription admin session jwt hmac unseal`);
const PUBLIC_KEY = wordSet(`public pub host site gpg pgp kms cache idempotency partition sort label annotation topology
  publishable existing remote object`);
/** `proxy_pass` is an address, `secondPass` a round, and `GIT_ASKPASS` a program. */
const OTHER_PASS =
  /(^| )(fastcgi|grpc|uwsgi|scgi|memcached|first|second|single|multi|one|two|by|render|low|high|band) ?pass$|(ask|com|sur|over|proxy)pass$/;
/** Directly before the noun, as in `--no-password`, these words mark a boolean flag. `NO_REPLY_PASSWORD` is not one. */
const SWITCHES = wordSet('no use enable disable skip allow has is ask prompt');
/** `MAX_OUTPUT_TOKEN` counts the tokens of a language model. */
const COUNTS = wordSet('max min num');
/** After these, the name still stands for the credential itself: `SECRET_KEY_BASE`, `client-key-data`. */
const QUALIFIERS =
  wordSet(`value data base b plain plaintext text txt string str raw hash pem hex double old new current previous
  prod production staging dev test primary secondary ro rw admin root`);
const DESCRIPTIONS = wordSet(`file files filename path paths dir directory folder location name names namespace ref refs
  url uri endpoint host address port ttl length size limit policy type mode method header field param prefix suffix
  enabled required expiry expiration lifetime timeout interval duration rotation encryption encoder alg algorithm
  audience issuer scope provider source store backend class format pattern regex stdin env var checksum sha digest
  fingerprint version template kind user username login email region selector description label labels annotations
  group role arn json yaml yml toml ini conf properties xml sh py js`);

/** Helm charts restart pods with `checksum/secret`, and Vault's injector is given paths. */
const DESCRIPTIVE_ANNOTATION = /^checksum[/.-]|\/agent-inject-(secret|file)-/;

/** Classifies names by the built-in rules and the `masking` section of `driftmap.yaml`. */
export class CredentialNames {
  /** Text that does not match holds no name of a credential. */
  readonly stems: RegExp;
  private readonly added: RegExp;
  private readonly exempt: RegExp;

  constructor({ names, exempt }: Config['masking']) {
    this.added = globPattern(names, 'i');
    this.exempt = globPattern(exempt, 'i');
    const longestWords = names.map((name) => name.split(/\W+/).reduce((a, b) => (b.length > a.length ? b : a)));
    this.stems = new RegExp([STEMS, ...longestWords].join('|'), 'i');
  }

  kindOf(name: string): NameKind | undefined {
    const bare = name.replace(/^-+/, '');
    if (this.exempt.test(bare)) return 'exempt';
    if (this.added.test(bare)) return 'always';
    return DESCRIPTIVE_ANNOTATION.test(bare) ? 'descriptive' : builtInKind(wordsOf(bare));
  }
}

/** The kind of the entries below a name. `secrets: {db: …}` holds credentials under any names. */
export function entriesKindOf(name: string): NameKind | undefined {
  if (/(passwords|secureJsonData)$/i.test(name)) return 'credential';
  const words = wordsOf(name);
  return COLLECTION.test(words.at(-1) ?? '') || COLLECTION.test(words.slice(-2).join('')) ? 'ambiguous' : undefined;
}

/** The domain of an annotation says nothing of its value. */
function wordsOf(name: string): string[] {
  const words = name.slice(name.lastIndexOf('/') + 1).match(/k8s|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.map((word) => word.toLowerCase());
}

function builtInKind(words: readonly string[]): NameKind | undefined {
  // Grafana's data sources keep a header's credential in `secureJsonData`.
  if (/secure json data \w|http header value$/.test(words.join(' '))) return 'credential';
  for (let index = words.length - 1; index >= 0; index--) {
    const kind = kindOfNoun(words, index);
    if (kind === undefined) continue;
    const isHash = (word: string): boolean => word === 'sha' && kind === 'credential';
    const rest = words.slice(index + 1).filter((word) => !QUALIFIERS.has(word) && !isHash(word));
    // Vault calls a token itself its id.
    if (words[index] === 'token' && rest.join() === 'id') return words[index - 1] === 'root' ? 'credential' : 'key';
    if (rest.length === 0) return kind === 'secret-name' && index < words.length - 1 ? 'credential' : kind;
    if (rest.some((word) => DESCRIPTIONS.has(word)) || (rest[0] === 'id' && words[index] !== 'secret')) break;
    // `DB_PASSWORD_REPLICA` may be a credential, but `AUTH_REALM` is not.
    if (kind === 'credential' || words[index] === 'secret') return 'ambiguous';
  }
  return words.some((word) => DESCRIPTIONS.has(word) || word === 'id') ? 'descriptive' : undefined;
}

function kindOfNoun(words: readonly string[], index: number): NameKind | undefined {
  const [word = '', previous = ''] = [words[index], words[index - 1]];
  if (PASSWORD.test(word)) {
    if (OTHER_PASS.test(`${previous} ${word}`)) return undefined;
    const isCount = word === 'token' && words.some((each) => COUNTS.has(each));
    return isCount || SWITCHES.has(previous) ? 'ambiguous' : 'credential';
  }
  if (word === 'secrets' && (previous === 'pull' || previous === 'existing')) return 'secret-name';
  if (word === 'keys' && !PUBLIC_KEY.has(previous)) return previous === 'api' ? 'credential' : 'key';
  if (word.endsWith('secret')) {
    const owner = word.slice(0, -'secret'.length) || previous;
    if (words.includes('existing') || NAMED_SECRET.has(owner)) return 'secret-name';
    return OWN_SECRET.has(owner) ? 'credential' : 'ambiguous';
  }
  if (word === 'key') {
    // `existingSecretKey` names an entry of a Secret.
    if (previous === 'secret') return kindOfNoun(words, index - 1) === 'secret-name' ? 'descriptive' : 'credential';
    if (PUBLIC_KEY.has(previous) || words.includes('existing')) return 'descriptive';
    return OWN_KEY.has(previous) ? 'credential' : 'key';
  }
  if (/^(erlang cookie|snmp community|honeycomb team)$/.test(`${previous} ${word}`)) return 'credential';
  if (/^(salt|pepper|cookie|sig|signature)$/.test(word)) return 'key';
  return /^(auth|credential|pat)$/.test(word) || COLLECTION.test(word) || previous + word === 'secretenv'
    ? 'ambiguous'
    : undefined;
}
