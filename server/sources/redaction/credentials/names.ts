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

/** Every built-in name of a credential holds one of these. */
const STEMS = 'pass|pw|psk|token|secret|key|auth|cred|salt|pepper|cookie|sig';
const PASSWORD =
  /(password|passwd|passphrase|passcode|pwd|token|(api|access|private|license|auth|secret)key)$|^((require|ssh|pg|db|root|admin|store|key|smtp)?pass|(bind|root)?pw|psk|masterauth|authorization)$/;
const COLLECTION = /^(secrets|tokens|passwords|credentials|creds|apikeys)$/;
/** `clientSecret` is a value, and `tlsSecret` names a Secret. */
const OWN_SECRET = wordSet(`client jwt api app application session cookie shared signing hmac oauth oidc consumer
  encryption nextauth csrf totp otp hash bind`);
const NAMED_SECRET = wordSet(`existing tls ssl pull from cert certs certificate ca password token key credential
  credentials creds config env external kubernetes k8s kubeconfig`);
const OWN_KEY = wordSet(`api access private license licence encryption signing master app application auth client
  account shared subscription admin session jwt hmac unseal`);
const PUBLIC_KEY = wordSet(`public pub host site gpg pgp kms cache idempotency partition sort label annotation topology
  publishable password token username user existing remote object`);
/** `proxy_pass` is an address, and `secondPass` a round. */
const OTHER_PASS = wordSet('fastcgi grpc uwsgi scgi memcached first second single multi one two by');
/** `--no-password` and `maxToken` switch or limit something. */
const SWITCHES = wordSet('no use enable disable skip allow has is ask prompt automount max min checksum');
/** After these, the name still stands for the credential itself: `SECRET_KEY_BASE`, `client-key-data`. */
const QUALIFIERS =
  wordSet(`value data base b plain plaintext text txt string str raw hash pem hex old new current previous
  prod production staging dev test primary secondary ro rw admin root`);
const DESCRIPTIONS = wordSet(`file files filename path paths dir directory folder location name names namespace ref refs
  url uri endpoint host address port ttl length size limit policy type mode method header field param prefix suffix
  enabled required expiry expiration lifetime timeout interval duration rotation encryption encoder alg algorithm
  audience issuer scope provider source store backend class format pattern regex stdin env var checksum sha digest
  fingerprint version template kind user username login email region selector description label labels annotations
  group role arn json yaml yml toml ini conf properties xml sh py js`);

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
    // Helm charts restart pods with annotations such as `checksum/secret`.
    return bare.startsWith('checksum/') ? 'descriptive' : builtInKind(wordsOf(bare));
  }
}

/** `secrets: {db: …}` and `apiKeys: […]` hold credentials under any names. */
export function isCollection(name: string): boolean {
  const words = wordsOf(name);
  return [words.at(-1), words.slice(-2).join('')].some((word = '') => COLLECTION.test(word) || word === 'secretenv');
}

/** The domain of an annotation says nothing of its value. */
function wordsOf(name: string): string[] {
  const words = name.slice(name.lastIndexOf('/') + 1).match(/k8s|[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.map((word) => word.toLowerCase());
}

function builtInKind(words: readonly string[]): NameKind | undefined {
  if (SWITCHES.has(words[0] ?? '')) return 'descriptive';
  for (let index = words.length - 1; index >= 0; index--) {
    const kind = kindOfNoun(words, index);
    if (kind === undefined) continue;
    const rest = words.slice(index + 1).filter((word) => !QUALIFIERS.has(word));
    if (rest.length === 0) return kind === 'secret-name' && index < words.length - 1 ? 'credential' : kind;
    if (rest.some((word) => DESCRIPTIONS.has(word)) || (rest[0] === 'id' && words[index] !== 'secret')) break;
    // `DB_PASSWORD_REPLICA` is one, and `AUTH_REALM` is not.
    if (kind === 'credential' || words[index] === 'secret') return 'ambiguous';
  }
  return words.some((word) => DESCRIPTIONS.has(word) || word === 'id') ? 'descriptive' : undefined;
}

function kindOfNoun(words: readonly string[], index: number): NameKind | undefined {
  const [word = '', previous = ''] = [words[index], words[index - 1]];
  if (PASSWORD.test(word)) return word === 'pass' && OTHER_PASS.has(previous) ? undefined : 'credential';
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
  if (word === 'cookie' && previous === 'erlang') return 'credential';
  if (/^(salt|pepper|cookie|sig|signature)$/.test(word)) return 'key';
  return word === 'auth' || word === 'credential' || isCollection(`${previous} ${word}`) ? 'ambiguous' : undefined;
}
