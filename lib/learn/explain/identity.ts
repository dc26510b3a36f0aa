import { risksIn } from '@/lib/analysis/controllers/risks';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { incompleteness } from '@/lib/analysis/rbac/caveats';
import { identityReport, type HeldRole } from '@/lib/analysis/rbac/identity-report';
import { permissionsOf } from '@/lib/analysis/rbac/permissions';
import { unique } from '@/lib/k8s/collections';
import { parseId, type ObjectId } from '@/lib/k8s/identity';
import { CLUSTER_ROLE_BINDING, ROLE_BINDING } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Block, Shown } from '@/lib/learn/model';
import { idsOf } from '@/lib/learn/telling/objects';
import { ifMissing, rightsIn } from '@/lib/learn/telling/phrases';
import { agree, bullets, called, code, link, paragraph, say, series, type Words } from '@/lib/learn/telling/words';
import { few, firstFew } from './few';
import type { App, Subject, Use } from './subject';

const MOST_ROLES = 2;

export function identity(subject: Subject): Shown {
  const accounts = subject.uses(['runs-as']);
  const place = subject.place('security');
  const [only, other] = accounts;
  if (only === undefined) {
    const text = subject.app
      ? say`${called(subject.app.root)} names no ServiceAccount.`
      : 'Nothing here names a ServiceAccount.';
    const hasPods = subject.apps.some(({ members }) => members.some(({ facts }) => facts.images));
    return {
      text: paragraph(text, hasPods && say`A pod that names none runs as its namespace’s \`default\`.`),
      place: subject.place(),
      lit: subject.app ? [subject.app.root] : [],
    };
  }
  return {
    place,
    ...(subject.app && !other ? ofOne(subject.db, subject.app, only.id) : ofSeveral(subject, accounts)),
  };
}

/** The account's roles, except those that Kubernetes gives to every account. */
function rolesOf(db: ClusterView, account: ObjectId): HeldRole[] {
  return identityReport(db, account).roles.filter(({ stock }) => !stock);
}

function whereHeld({ via }: HeldRole): Words {
  const namespaces = unique(via.flatMap(({ namespace }) => namespace ?? []));
  return namespaces.length === 0 ? ['Across the cluster'] : say`In ${series(namespaces.map(code), 3)}`;
}

function ofOne(db: ClusterView, { root }: App, account: ObjectId): Omit<Shown, 'place'> {
  const roles = rolesOf(db, account);
  const { permissions, unseen } = permissionsOf(db, account);
  const doubt = incompleteness(unseen);
  const risks = risksIn(permissions).map(({ risk }) => risk);
  const shown = roles.slice(0, MOST_ROLES);
  const rest = roles.slice(MOST_ROLES).map(({ role }) => called(role));
  const rights = (held: HeldRole): Block[] => [
    ...paragraph(say`${whereHeld(held)}, ${called(held.role)} lets it:`),
    ...bullets(rightsIn(held.rules)),
  ];
  return {
    text: [
      ...paragraph(
        say`${called(root)} runs as ${called(account)}${ifMissing(db, account)}.`,
        roles.length === 0 &&
          !doubt &&
          'No role gives it more of the Kubernetes API than every account has, and most programs need no more.',
      ),
      ...shown.flatMap(rights),
      ...paragraph(
        rest.length > 0 && say`It also holds ${series(rest)}.`,
        risks.length > 0 && say`*Take care*: it may ${series(risks)}.`,
        doubt,
      ),
    ],
    // The path from workload to role is too wide to fit, so the account and its roles come first.
    lit: [
      account,
      ...shown.flatMap(({ role, via: [first], through }) => (through || !first ? [] : [first.binding, role])),
      root,
    ],
  };
}

function ofSeveral(subject: Subject, accounts: readonly Use[]): Omit<Shown, 'place'> {
  const { db } = subject;
  const { topology } = db;
  const isBound = ({ id }: Use): boolean =>
    topology.referrers(id).some(({ kindKey }) => kindKey === ROLE_BINDING || kindKey === CLUSTER_ROLE_BINDING);
  const bound = new Set(accounts.filter(isBound));
  const ranked = [...bound, ...accounts.filter((each) => !bound.has(each))];
  const isWhole = topology.covers(ROLE_BINDING, null) && topology.covers(CLUSTER_ROLE_BINDING, null);
  const line = ({ id, users }: Use): Words => {
    const roles = unique(rolesOf(db, id).map(({ role }) => role));
    const holds = roles.length > 0 ? say`holds ${series(roles.map(called), 3)}` : isWhole && 'holds no role of its own';
    const whose = subject.isNamespace && (users.length > 1 || parseId(users[0] ?? id).name !== parseId(id).name);
    return say`${link(id)}${ifMissing(db, id)}${whose && say`, used by ${series(users.map(link), 3)}${holds && ','}`}${holds && say` ${holds}`}`;
  };
  return {
    text: [
      ...paragraph(
        `${subject.app ? 'Its pods' : 'The pods here'} run as ${counted(accounts.length, 'ServiceAccount')}, which ${agree(accounts.length, 'decides', 'decide')} what they may ask of the Kubernetes API:`,
      ),
      ...firstFew(ranked, line, 'account'),
      ...paragraph(!isWhole && 'Not every binding can be seen from here, so they may hold more.'),
    ],
    lit: idsOf(few(ranked)),
  };
}
