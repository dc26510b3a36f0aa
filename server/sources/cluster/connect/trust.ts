// Which certificate authorities a TLS connection trusts, by the rules of Go and client-go.
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import tls, { type SecureContext } from 'node:tls';
import { getOrCreate, unique } from '@/lib/k8s/collections';

/** Where Linux distributions and the BSDs keep their roots. Go reads the first file that exists, and every folder. */
const ROOT_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
  '/usr/local/etc/ssl/cert.pem',
];
const ROOT_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

const rootsBySetting = new Map<string, string[]>();

export type Pems = { ca?: Buffer; cert?: Buffer | string; key?: Buffer | string };

/** A kubeconfig gives each PEM as a file or in base64. */
export async function readPem(file: string | undefined, base64: string | undefined): Promise<Buffer | undefined> {
  if (file) return readFile(file);
  return base64 ? Buffer.from(base64, 'base64') : undefined;
}

/** Trusts `ca` alone if there is one, and else the system's roots. */
export function secureContextFor({ ca, cert, key }: Pems, env: NodeJS.Dict<string>): SecureContext {
  return contextTrusting(ca ? certificatesIn(ca) : systemRoots(env), { cert, key });
}

/** An HTTPS proxy may be signed by the cluster's authority, which is all that kubectl trusts if there is one. */
export function proxyContextFor(ca: Buffer | undefined, env: NodeJS.Dict<string>): SecureContext {
  return contextTrusting([...certificatesIn(ca), ...systemRoots(env)]);
}

/** Trusts each certificate by itself, so an intermediate CA needs no root. OpenSSL's default is to want one. */
function contextTrusting(certificates: string[], own: Omit<Pems, 'ca'> = {}): SecureContext {
  return tls.createSecureContext({ ...own, ca: certificates, allowPartialTrustChain: true });
}

/** Split up, since Node stops reading a bundle at its first damaged certificate and Go skips only that one. */
function certificatesIn(pem: Buffer | undefined): string[] {
  return pem?.toString().match(CERTIFICATE) ?? [];
}

/** Read once, as Go does. Node's own roots stand in where the system's cannot be read. */
function systemRoots(env: NodeJS.Dict<string>): string[] {
  const { SSL_CERT_FILE: file, SSL_CERT_DIR: folders, NODE_EXTRA_CA_CERTS: extra } = env;
  return getOrCreate(rootsBySetting, JSON.stringify([file, folders, extra]), () => {
    const bundle = (file ? [file] : ROOT_FILES).map(readCertificates).find((found) => found.length > 0) ?? [];
    const loose = (folders ? folders.split(path.delimiter) : ROOT_FOLDERS).flatMap(filesIn).flatMap(readCertificates);
    const found = [...bundle, ...loose];
    const hasKeystore = process.platform === 'darwin' || process.platform === 'win32';
    const builtIn = hasKeystore || (found.length === 0 && !file && !folders) ? tls.rootCertificates : [];
    return unique([...found, ...builtIn, ...(hasKeystore ? keystoreRoots() : []), ...readCertificates(extra)]);
  });
}

/** The keychain of macOS or the store of Windows. Node can read them from 22.15 on. */
function keystoreRoots(): string[] {
  return (tls as { getCACertificates?: (type: 'system') => string[] }).getCACertificates?.('system') ?? [];
}

function readCertificates(file: string | undefined): string[] {
  try {
    return file ? certificatesIn(readFileSync(file)) : [];
  } catch {
    return [];
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => path.join(folder, name));
  } catch {
    return [];
  }
}
