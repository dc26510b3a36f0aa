import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { Field } from '@/lib/k8s/field';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import {
  DEPLOYMENT,
  NAMESPACE,
  POD,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  SERVICE_ACCOUNT,
  STATEFUL_SET,
} from '@/lib/k8s/kind-keys';
import { isSubject } from '@/lib/k8s/subjects';
import { compareText } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import type { Summary } from '@/lib/kinds/definition';
import { apiResourceOf, crdOf, namespacesFor, type ApiResource } from './api-resource';
import type { Grant, Unseen } from './bindings';
import { incompleteness, OTHER_AUTHORIZERS } from './caveats';
import { doubtsAbout, identityReport, type IdentityReport } from './identity-report';
import { isKubernetesOwn } from './kubernetes-own';
import { whoCan } from './who-can';

/** `can` holds verbs, and words such as "scale" for what is done through a subresource. */
export type Writer = { id: ObjectId; node: Node; kubernetesOwn: boolean; can: string[]; via: Grant[] };

export type ObjectAccess = {
  /** Absent unless the subject is an API object that exists. */
  change?: Writer[];
  /** Absent for a kind without a status. */
  status?: Writer[];
  /** Set for a ServiceAccount, User or Group, and for a pod or workload that runs as one. */
  identity?: IdentityReport & { node: Node };
  warnings: string[];
  note: string;
};

/** One request by which an object can be changed. */
type Way = { word: string; verb: string; subresource?: string };

const UPDATE_VERBS = ['update', 'patch'];
const writes = (subresource?: string, word?: string): Way[] =>
  UPDATE_VERBS.map((verb) => ({ word: word ?? verb, verb, subresource }));

const SCALABLE = [DEPLOYMENT, REPLICA_SET, STATEFUL_SET, REPLICATION_CONTROLLER];
const POD_WAYS: readonly Way[] = [
  { word: 'evict', verb: 'create', subresource: 'eviction' },
  ...writes('resize', 'resize'),
  ...writes('ephemeralcontainers', 'add a debug container'),
];

/** The inspector's Access tab. Undefined for an id that is neither a present object nor an identity. */
export function objectAccess(db: ClusterView, id: ObjectId): ObjectAccess | undefined {
  const summary = db.topology.get(id);
  const subject = isSubject(id) ? id : summary && accountOf(summary);
  const report = subject === undefined ? undefined : identityReport(db, subject);
  const identity = report && { ...report, node: db.node(report.subject) };
  if (summary === undefined) return identity && { identity, warnings: identity.warnings, note: OTHER_AUTHORIZERS };

  const resource = apiResourceOf(db, summary.kindKey);
  const ways = waysOf(db, summary);
  const change = writersOf(db, summary, resource, ways.change);
  const status = ways.status && writersOf(db, summary, resource, ways.status);
  const unseen = [change.unseen, identity?.unseen].filter((each) => each !== undefined);
  const warnings = [
    ...(identity ? doubtsAbout(db, identity.subject) : []),
    incompleteness({
      kinds: unique(unseen.flatMap(({ kinds }) => kinds)),
      roles: unique(unseen.flatMap(({ roles }) => roles)),
    }),
    resource.inferred && `Without its CRD, the resource's name is inferred to be ${resource.resource}.`,
  ].filter((warning) => warning !== undefined);
  return { change: change.writers, status: status?.writers, identity, warnings, note: OTHER_AUTHORIZERS };
}

function accountOf({ references }: Summary): ObjectId | undefined {
  const ids = references.flatMap((each) => (each.type === 'runs-as' && 'id' in each ? [each.id] : []));
  return ids.find((id) => isOfKind(id, SERVICE_ACCOUNT) && isSubject(id));
}

function waysOf(db: ClusterView, { id, kindKey, applied }: Summary): { change: Way[]; status?: Way[] } {
  const { topology } = db;
  const object = new Field(topology.body(id));
  const crd = crdOf(db, kindKey);
  const spec = new Field(crd && topology.body(crd.id)).get('spec');
  const defines = (subresource: string): boolean =>
    [spec, ...spec.itemsAt('versions')].some((each) => each.get('subresources', subresource).exists);
  const change = [
    ...writes(),
    { word: 'delete', verb: 'delete' },
    ...(kindKey === NAMESPACE ? [] : [{ word: 'delete', verb: 'deletecollection' }]),
    ...(SCALABLE.includes(kindKey) || defines('scale') ? writes('scale', 'scale') : []),
    ...(kindKey === POD ? POD_WAYS : []),
  ];
  if (defines('status')) return { change, status: writes('status') };
  const { health, healthInContext } = topology.definition(kindKey);
  const willHaveStatus = !applied && !crd && (health ?? healthInContext) !== undefined && object.get('spec').exists;
  if (!object.get('status').exists && !willHaveStatus) return { change };
  // Without the subresource, a custom resource's status is a field like any other.
  return { change, status: writes(crd ? undefined : 'status') };
}

function writersOf(
  db: ClusterView,
  { namespace, name }: Summary,
  { group, resource, namespaced }: ApiResource,
  ways: readonly Way[],
): { writers: Writer[]; unseen?: Unseen } {
  const answers = ways.map(({ word, verb, subresource }) => {
    const action = { verb, group, resource, subresource, name: verb === 'deletecollection' ? undefined : name };
    const namespaces = namespacesFor({ group, resource, namespaced }, action, namespace === null ? [] : [namespace]);
    return { word, ...whoCan(db, { ...action, namespaces }) };
  });
  const found = answers.flatMap(({ word, subjects }) => subjects.map((subject) => ({ ...subject, word })));
  const writers = [...groupBy(found, ({ id }) => id)].map(([id, entries]): Writer => {
    const grants = new Map(entries.flatMap(({ via }) => via.map((grant) => [grant.binding, grant])));
    return {
      id,
      node: db.node(id),
      kubernetesOwn: isKubernetesOwn(db, id, [...grants.keys()]),
      can: unique(entries.map(({ word }) => word)),
      via: [...grants.values()],
    };
  });
  // People and their groups come before ServiceAccounts.
  const isAccount = ({ node }: Writer): number => Number(node.namespace !== null);
  writers.sort((a, b) => isAccount(a) - isAccount(b) || compareText(a.id, b.id));
  return { writers, unseen: answers[0]?.unseen };
}
