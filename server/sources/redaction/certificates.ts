// Reads the dates and names of certificates before a Secret's values are masked. It never looks at a private key.
import { X509Certificate } from 'node:crypto';
import * as z from 'zod';
import { DECODED_CERTIFICATES, type CertificateInfo } from '@/lib/k8s/certificate';
import { Field, keyPath } from '@/lib/k8s/field';
import { kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { API_SERVICE, CRD, SECRET, WEBHOOK_CONFIGURATIONS } from '@/lib/k8s/kind-keys';
import { isDigest } from '@/lib/k8s/redaction';

const PEM = /-----BEGIN CERTIFICATE-----[A-Za-z\d+/=\s]+-----END CERTIFICATE-----/g;
const DNS_NAME = /^(\*\.)?[\w.-]{1,253}$/;
const MOST_NAMES = 1000;
/** A longer bundle is a system's trust store, which is not worth parsing. */
const MOST_AUTHORITIES = 16;
const TLS_FIELD = keyPath('data', 'tls.crt');

const time = z.number().min(-8e15).max(8e15);
const recordedSchema = z.array(
  z.object({
    field: z.literal(TLS_FIELD),
    notBefore: time,
    notAfter: time,
    names: z.array(z.string().regex(DNS_NAME)),
  }),
);

/** What cannot be parsed is left out. */
export function certificatesIn(object: KubeObject): CertificateInfo[] {
  const [root, kind] = [new Field(object), kindKeyOf(object.apiVersion, object.kind)];
  return kind === SECRET ? ofSecret(root) : caBundlesOf(root, kind).flatMap(ofBundle);
}

function ofSecret(secret: Field): CertificateInfo[] {
  const encoded = secret.get('data', 'tls.crt').string;
  // A recording or history holds it decoded already.
  if (isDigest(encoded)) return recordedSchema.safeParse(secret.get(DECODED_CERTIFICATES).value).data ?? [];
  const [first] = (secret.get('stringData', 'tls.crt').string ?? decoded(encoded)).match(PEM) ?? [];
  // The first of a chain is the server's own.
  return parsed(first).map((leaf) => ({ field: TLS_FIELD, ...datesOf(leaf), names: namesOf(leaf) }));
}

function caBundlesOf(object: Field, kind: string): Field[] {
  if (kind === API_SERVICE) return [object.get('spec', 'caBundle')];
  if (kind === CRD) return [object.get('spec', 'conversion', 'webhook', 'clientConfig', 'caBundle')];
  const webhooks = WEBHOOK_CONFIGURATIONS.includes(kind) ? object.get('webhooks').items('name') : [];
  return webhooks.map((webhook) => webhook.get('clientConfig', 'caBundle'));
}

/** During a rotation a bundle holds both the old and the new CA, so the latest expiry counts. */
function ofBundle(bundle: Field): CertificateInfo[] {
  const blocks = decoded(bundle.string).match(PEM) ?? [];
  const authorities = blocks.length > MOST_AUTHORITIES ? [] : blocks.flatMap(parsed).map(datesOf);
  const [longest] = authorities.sort((a, b) => b.notAfter - a.notAfter);
  return longest ? [{ field: bundle.path, ...longest, names: [] }] : [];
}

function decoded(base64: string | undefined): string {
  return base64 === undefined ? '' : Buffer.from(base64, 'base64').toString('latin1');
}

function parsed(pem: string | undefined): X509Certificate[] {
  try {
    const certificates = pem === undefined ? [] : [new X509Certificate(pem)];
    return certificates.filter((each) => Object.values(datesOf(each)).every(Number.isFinite));
  } catch {
    return [];
  }
}

function datesOf({ validFrom, validTo }: X509Certificate): Pick<CertificateInfo, 'notBefore' | 'notAfter'> {
  return { notBefore: Date.parse(validFrom), notAfter: Date.parse(validTo) };
}

/** Some servers and clients fall back on the common name where there is no DNS name. */
function namesOf({ subjectAltName = '', subject }: X509Certificate): string[] {
  const after = (prefix: string, entries: string[]): string[] =>
    entries.flatMap((entry) => (entry.startsWith(prefix) ? entry.slice(prefix.length) : []));
  const alternative = after('DNS:', subjectAltName.split(', '));
  // Node gives no subject at all for an empty one, whatever its types say.
  const names = alternative.length > 0 ? alternative : after('CN=', (subject || '').split('\n'));
  return names.filter((name) => DNS_NAME.test(name)).slice(0, MOST_NAMES);
}
