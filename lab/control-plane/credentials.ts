import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';

export const COMPONENT_GROUP = 'lab:components';
/** A user's token with this ending is a second static token of the same user. */
export const SECOND_TOKEN_SUFFIX = '-second';

const GROUPS = {
  admin: ['system:masters'],
  // All-powerful on purpose: a write by the dashboard would succeed, and show in the audit log.
  driftmap: ['system:masters'],
  alice: [],
  bob: [],
  'system:kube-controller-manager': ['system:masters', COMPONENT_GROUP],
  'system:kube-scheduler': ['system:masters', COMPONENT_GROUP],
  'lab:node-side': ['system:masters', COMPONENT_GROUP],
};

type Identity = keyof typeof GROUPS;
export type LabUser = Exclude<Identity, `${string}:${string}`>;

/** The lab's tokens, keys and kubeconfigs, all inside its folder. */
export class Credentials {
  readonly tokenFile: string;
  readonly serviceAccountKey: string;
  /** Where the API server puts the certificate that it signs for itself. */
  readonly certificateFolder: string;
  readonly certificateFile: string;
  private readonly tokens = new Map<string, string>();
  private readonly written = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly server: string,
  ) {
    this.tokenFile = join(folder, 'tokens.csv');
    this.serviceAccountKey = join(folder, 'service-accounts.key');
    this.certificateFolder = join(folder, 'certificates');
    this.certificateFile = join(this.certificateFolder, 'apiserver.crt');
    const lines = Object.entries(GROUPS).flatMap(([name, groups]) => {
      const token = randomBytes(24).toString('hex');
      this.tokens.set(name, token);
      const identity = [name, name, ...(groups.length > 0 ? [`"${groups.join()}"`] : [])];
      return [token, token + SECOND_TOKEN_SUFFIX].map((each) => [each, ...identity].join());
    });
    writeFileSync(this.tokenFile, lines.join('\n'), { mode: 0o600 });
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(this.serviceAccountKey, privateKey.export({ type: 'sec1', format: 'pem' }), { mode: 0o600 });
  }

  tokenOf(user: Identity): string {
    const token = this.tokens.get(user);
    if (token === undefined) throw new Error(`The lab has no user "${user}". It has admin, driftmap, alice and bob.`);
    return token;
  }

  /** The API server's certificate and key. They exist once it has started. */
  servingPair(): { cert: Buffer; key: Buffer } {
    return {
      cert: readFileSync(this.certificateFile),
      key: readFileSync(join(this.certificateFolder, 'apiserver.key')),
    };
  }

  kubeconfigFor(user: Identity): string {
    const path = join(this.folder, `${user.replace(/^.*:/, '')}.kubeconfig`);
    if (this.written.has(user)) return path;
    const authority = this.servingPair().cert.toString('base64');
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'lab',
      clusters: [{ name: 'lab', cluster: { server: this.server, 'certificate-authority-data': authority } }],
      users: [{ name: user, user: { token: this.tokenOf(user) } }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user } }],
    };
    writeFileSync(path, stringify(kubeconfig, { lineWidth: 0 }), { mode: 0o600 });
    this.written.add(user);
    return path;
  }
}
