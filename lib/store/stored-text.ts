import { DECODED_CERTIFICATES } from '@/lib/k8s/certificate';
import { DECODED_RELEASE } from '@/lib/k8s/declaration';
import type { KubeObject } from '@/lib/k8s/identity';

/** Whether redaction has added something to the object that its stored body leaves out. */
export function holdsDecoded(object: KubeObject): boolean {
  return DECODED_RELEASE in object || DECODED_CERTIFICATES in object;
}

/** The JSON that the graph stores and serves. `json` is the whole object's text, if that is at hand. */
export function servedText(object: KubeObject, json?: string): string {
  if (!holdsDecoded(object)) return json ?? JSON.stringify(object);
  const { [DECODED_RELEASE]: release, [DECODED_CERTIFICATES]: certificates, ...served } = object;
  return JSON.stringify(served);
}
