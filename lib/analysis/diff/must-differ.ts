// Fields that two copies of the same manifests cannot be expected to share.
import { TOOL_MARK } from '@/lib/analysis/drift/compare/additions';
import type { FieldCursor } from '@/lib/analysis/drift/compare/field-cursor';
import type { Json } from '@/lib/k8s/json';

/** Each pattern matches the kind plus the path without list keys: `Service.spec.ports[].nodePort`. */
const ASSIGNED = new RegExp(
  [
    /^Service\.spec\.(clusterIPs?|healthCheckNodePort|loadBalancerIP|ports\[]\.nodePort)$/,
    /^PersistentVolumeClaim\.spec\.volumeName$/,
    /^PersistentVolume\.spec\.claimRef\.(uid|resourceVersion)$/,
    /^Pod\.spec\.nodeName$/,
    /^ServiceAccount\.secrets\b/,
    /^Job\..*\.(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/,
    /\.caBundle$/,
    /^\w+\.metadata\.finalizers\b/,
    /\.metadata\.annotations\.((pv|volume|volume\.beta)\.kubernetes\.io\/(bind-|bound-|selected-node|storage-provisioner)|openshift\.io\/sa\.scc\.)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const CHECKSUM_KEY = /\.metadata\.annotations\..*(checksum|hash|sha256)/i;
/** The value must look like a hash too, since `upstream-hash-by: $request_uri` is a real setting. */
const CHECKSUM = /^(sha\d+[:-])?(?=.*\d)[a-z\d+/=]{8,}$/i;
/** Admission mounts a token into each pod, under a random name. */
const TOKEN_MOUNT = /name=kube-api-access-|\/var\/run\/secrets\/kubernetes\.io\/serviceaccount/;

export function mustDiffer(place: FieldCursor): boolean {
  const { kindTrail, declared, live } = place;
  // `clusterIP: None` is chosen by the user, not assigned by the server.
  if (place.step === 'clusterIP' && (declared === 'None' || live === 'None')) return false;
  return (
    ASSIGNED.test(kindTrail) ||
    TOOL_MARK.test(kindTrail) ||
    (CHECKSUM_KEY.test(kindTrail) && [declared, live].every(isChecksumOrUnset)) ||
    (kindTrail.startsWith('Pod.') && TOKEN_MOUNT.test(place.field))
  );
}

function isChecksumOrUnset(value: Json | undefined): boolean {
  return value === undefined || (typeof value === 'string' && CHECKSUM.test(value));
}
