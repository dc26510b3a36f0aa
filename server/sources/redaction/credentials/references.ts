import { isSecretName, isWords } from './values';

/**
 * Whether a field that is named like a credential holds the name of a Secret, or of an entry in one. `has` says whether
 * the field has a given sibling.
 */
export function isReference(name: string, value: string, parent: string, has: (sibling: string) => boolean): boolean {
  // An ExternalSecret or a SecretProviderClass.
  if (name === 'secretKey' && (has('remoteRef') || has('objectName'))) return true;
  if (!isWords(value)) return false;
  if (name === 'secretKey' && (has('secretName') || has('existingSecret'))) return true;
  // Strimzi's `passwordSecret: {secretName: my-user, password: password}`.
  if (/(password|token|existing)Secret$/i.test(parent)) return has('secretName');
  // Percona's `secrets: {encryptionKey: db-encryption-key}`.
  return parent === 'secrets' && /(encryption|signing|private)Key$/.test(name) && isSecretName(value);
}
