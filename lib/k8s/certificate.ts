/** Redaction stores certificate metadata under this key of the object. The graph moves it to the object's summary. */
export const DECODED_CERTIFICATES = 'driftmap.certificates';

/** All that is kept of a certificate. Times are in milliseconds. */
export type CertificateInfo = {
  /** Where it is, such as `data["tls.crt"]`. */
  field: string;
  notBefore: number;
  notAfter: number;
  /** The DNS names that it is valid for. None are kept of a CA. */
  names: string[];
};

/** Whether one of a certificate's names is good for a host. A wildcard stands for exactly one label. */
export function coversHost(names: readonly string[], host: string): boolean {
  const wanted = host.toLowerCase();
  const wildcard = wanted.replace(/^[^.]+/, '*');
  // A wildcard host matches any certificate name under its domain.
  const isBelow = (name: string): boolean => wanted.startsWith('*.') && name.endsWith(wanted.slice(1));
  return names.map((name) => name.toLowerCase()).some((name) => name === wanted || name === wildcard || isBelow(name));
}
