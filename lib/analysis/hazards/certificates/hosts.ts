// Whether the certificates that an Ingress or a Gateway serves are good for its hosts.
import type { ClusterView, Observation } from '@/lib/analysis/health/cluster-view';
import { coversHost } from '@/lib/k8s/certificate';
import { unique } from '@/lib/k8s/collections';
import { isWithin, keyPath, type Field } from '@/lib/k8s/field';
import { isOfKind, nameWithKind, parseId, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import { SECRET } from '@/lib/k8s/kind-keys';
import { listed } from '@/lib/k8s/text';
import { GATEWAY, INGRESS, ISTIO_GATEWAY, LISTENER_SET } from '@/lib/kinds/networking/keys';
import { query } from '@/lib/query/query';
import { fills, isIssuing } from './renewal';

/** A part of an object that names some hosts, and the Secrets to serve for them. */
type Server = { field: Field; hosts: string[] };

const listeners = (spec: Field): Server[] =>
  spec
    .get('listeners')
    .items('name')
    .map((field) => ({ field, hosts: [field.get('hostname').string ?? []].flat() }));

export const SERVERS = new Map<KindKey, (spec: Field) => Server[]>([
  [INGRESS, (spec) => spec.itemsAt('tls').map((field) => ({ field, hosts: field.get('hosts').strings }))],
  [GATEWAY, listeners],
  [LISTENER_SET, listeners],
  [
    ISTIO_GATEWAY,
    (spec) =>
      spec.itemsAt('servers').map((field) => ({
        field,
        hosts: field
          .get('hosts')
          .strings.map((host) => host.replace(/^.*\//, ''))
          .filter((host) => host !== '*'),
      })),
  ],
]);

export const uncoveredHosts = query((db: ClusterView, id: ObjectId): Observation[] => {
  const edges = db.outgoing(id).filter(({ to }) => isOfKind(to, SECRET));
  if (edges.every(({ to }) => namesIn(db, to) === undefined)) return [];
  const servers = SERVERS.get(parseId(id).kindKey)?.(db.context().body(id).get('spec')) ?? [];
  return servers.flatMap(({ field: { path }, hosts }) => {
    const secrets = unique(edges.filter(({ field }) => isWithin(field, path)).map(({ to }) => to));
    const known = secrets.flatMap((secret) => namesIn(db, secret) ?? []);
    const names = known.flatMap((each) => each.names);
    const uncovered = hosts.filter((host) => !coversHost(names, host));
    if (known.length === 0 || known.length < secrets.length || uncovered.length === 0) return [];
    const isFor = names.length > 0 ? `is for ${listed(unique(names))}` : 'names no host';
    return {
      object: id,
      field: path,
      message: `${nameWithKind(id)} serves ${listed(uncovered)} with the certificate in ${listed(secrets.map(nameWithKind))}, which ${isFor}`,
      related: secrets,
      evidence: [...known.flatMap(({ evidence }) => evidence), { object: id, fields: [path.replace(/\[.*/, '')] }],
    };
  });
});

/** A Secret's DNS names, or its Certificate's if the Secret cannot be seen. Undefined if unknown or about to change. */
const namesIn = query((db: ClusterView, secret: ObjectId) => {
  const issuers = db.topology.referrers(secret).filter((each) => fills(each, secret));
  if (issuers.some((issuer) => isIssuing(db, issuer))) return undefined;
  const ofIssuers = issuers.map(({ id }) => ({ object: id, fields: ['spec.dnsNames', 'spec.commonName'] }));
  const [certificate] = db.topology.get(secret)?.facts.certificates ?? [];
  if (certificate) {
    return {
      names: certificate.names,
      evidence: [{ object: secret, fields: [keyPath('data', 'tls.crt')] }, ...ofIssuers],
    };
  }
  if (issuers.length === 0 || db.presence(secret) !== 'unseen') return undefined;
  const names = issuers.flatMap(({ id, facts: { hosts = [] } }) =>
    hosts.length > 0 ? hosts : (db.context().body(id).get('spec', 'commonName').string ?? []),
  );
  return { names, evidence: ofIssuers };
});
