import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { grantOf, rulesOf, subjectsOf, type Grant } from '@/lib/analysis/rbac/bindings';
import { isStockObject } from '@/lib/analysis/rbac/kubernetes-own';
import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { isOfKind, objectId, parseId, type ObjectId } from '@/lib/k8s/identity';
import {
  ADMISSION,
  CLUSTER_ROLE_BINDING,
  DEPLOYMENT,
  NAMESPACE,
  POD,
  ROLE_BINDING,
  SERVICE,
  SERVICE_ACCOUNT,
  WEBHOOK_CONFIGURATIONS,
} from '@/lib/k8s/kind-keys';
import type { Summary } from '@/lib/kinds/definition';
import { resourcesIn } from '@/lib/kinds/security/resource-rules';
import { bodyOf, idsOf, namedBy } from '@/lib/learn/telling/objects';
import { ifMissing, rightsIn } from '@/lib/learn/telling/phrases';
import { bullets, called, code, link, paragraph, placed, say, series, type Words } from '@/lib/learn/telling/words';
import type { Chooser } from './choose';
import type { Course, Lesson } from './lesson';

const BINDINGS = [ROLE_BINDING, CLUSTER_ROLE_BINDING];
const POLICY = `${ADMISSION}/ValidatingAdmissionPolicy`;
const ENFORCE = 'pod-security.kubernetes.io/enforce';

function bindingsOf({ topology }: ClusterView, subject: ObjectId): Summary[] {
  return topology.referrers(subject).filter((each) => grantOf(each) !== undefined);
}

/** The first three steps follow one workload, so prefer one with its own ServiceAccount that is bound to a role. */
function chooseIdentity(db: ClusterView, choose: Chooser): { workload: Summary; account: ObjectId } | undefined {
  const accountOf = (each: Summary): ObjectId | undefined => namedBy(each, 'runs-as')[0]?.id;
  const workload = choose.workload((each) => {
    const account = accountOf(each);
    if (account === undefined) return 0;
    return parseId(account).name === 'default' ? 1 : 2 + Math.min(bindingsOf(db, account).length, 1);
  });
  const account = workload && accountOf(workload);
  return workload && account ? { workload, account } : undefined;
}

function chooseGrant(db: ClusterView, choose: Chooser): (Grant & { subject: ObjectId }) | undefined {
  const account = chooseIdentity(db, choose)?.account;
  const [own] = account === undefined ? [] : bindingsOf(db, account);
  const worth = (each: Summary): number =>
    grantOf(each) && subjectsOf(each).length > 0 ? 1 + Number(!isStockObject(db, each.id)) : 0;
  const found = own ?? choose.best(BINDINGS, worth);
  const [grant, subject] = [found && grantOf(found), own ? account : found && subjectsOf(found)[0]];
  return grant && subject ? { ...grant, subject } : undefined;
}

function reachOf({ namespace }: Grant): Words {
  return namespace === null ? ['across the whole cluster'] : say`in ${code(namespace)} only`;
}

const subject: Lesson = {
  key: 'subject',
  title: 'Every pod has an identity',
  idea: 'Every request to the Kubernetes API comes from a *subject*: a user, with their groups, or a *ServiceAccount*, which is the identity of a pod. A pod that names no account gets its namespace’s `default`.',
  sought: 'workload with a ServiceAccount',
  kinds: [DEPLOYMENT, POD, SERVICE_ACCOUNT],
  example(db, choose) {
    const found = chooseIdentity(db, choose);
    if (!found) return undefined;
    const { workload, account } = found;
    const { namespace, name } = parseId(account);
    const isDrawn = name !== 'default' || db.topology.get(account) !== undefined;
    return {
      text: paragraph(
        say`${placed(workload.id)} runs as ${called(account)}${name !== 'default' && ifMissing(db, account)}.`,
        say`The API server knows it as ${code(`system:serviceaccount:${namespace ?? ''}:${name}`)}.`,
      ),
      place: { focus: workload.id, lens: 'security' },
      lit: [workload.id, isDrawn ? account : undefined],
    };
  },
};

const binding: Lesson = {
  key: 'binding',
  title: 'A binding gives it a role',
  idea: 'A subject may do almost nothing until a binding gives it a role. A *RoleBinding* gives the role within one namespace, and a *ClusterRoleBinding* gives it everywhere.',
  sought: 'binding',
  kinds: BINDINGS,
  example(db, choose) {
    const grant = chooseGrant(db, choose);
    if (!grant) return undefined;
    return {
      text: paragraph(
        say`${called(grant.binding)} gives ${called(grant.role)} to ${placed(grant.subject, grant.namespace)}, ${reachOf(grant)}.`,
      ),
      place: { focus: grant.binding, lens: 'security' },
      lit: [grant.subject, grant.binding, grant.role],
    };
  },
};

const role: Lesson = {
  key: 'role',
  title: 'The role says what is allowed',
  idea: 'A *Role* lists verbs and the resources that they may be used on. A *ClusterRole* is the same, but belongs to no namespace and can be bound in any. Rights only add up: no rule can forbid.',
  tip: 'To learn who may do a thing, run a command such as `driftmap who-can get secrets`.',
  sought: 'role that is bound to anyone',
  kinds: BINDINGS,
  example(db, choose) {
    const grant = chooseGrant(db, choose);
    if (!grant) return undefined;
    const rights = rightsIn(rulesOf(db, grant.role));
    const presence = db.presence(grant.role);
    const nothing =
      presence === 'unseen'
        ? 'cannot be seen from here'
        : presence === 'missing'
          ? 'does not exist, so it allows nothing'
          : 'has no rules';
    return {
      text: [
        ...paragraph(
          say`${placed(grant.role)} ${rights.length > 0 ? say`lets ${called(grant.subject)}:` : `${nothing}.`}`,
        ),
        ...bullets(rights),
      ],
      place: { focus: grant.binding, lens: 'security' },
      lit: [grant.binding, grant.role],
    };
  },
};

const people: Lesson = {
  key: 'people',
  title: 'People get rights the same way',
  idea: 'Kubernetes keeps no list of users. Your sign-in tells it your name and your groups, and bindings name those.',
  tip: 'To see your own rights, run `kubectl auth can-i --list`.',
  sought: 'binding for a person or a team',
  kinds: BINDINGS,
  example(db, choose) {
    const peopleIn = (each: Summary): ObjectId[] =>
      subjectsOf(each).filter((id) => !isOfKind(id, SERVICE_ACCOUNT) && !isStockObject(db, id));
    const found = choose.best(BINDINGS, (each) => grantOf(each) !== undefined && peopleIn(each).length > 0);
    const grant = found && grantOf(found);
    if (!found || !grant) return undefined;
    const named = peopleIn(found);
    return {
      text: paragraph(
        say`${called(found.id)} gives ${called(grant.role)} to ${series(named.map(called), 3)}, ${reachOf(grant)}.`,
      ),
      place: { focus: found.id, lens: 'security' },
      lit: [...named.slice(0, 3), found.id, grant.role],
    };
  },
};

const LEVELS = new Map([
  ['privileged', 'any pod is let in'],
  ['baseline', 'a pod that is privileged, or reaches into its node, is refused'],
  ['restricted', 'a pod must also run as a user other than root, and drop its capabilities'],
]);

const podSecurity: Lesson = {
  key: 'pod-security',
  title: 'Admission has the last word',
  idea: 'A write that the roles allow must still pass *admission*, which looks at the object itself. One check is built in: *Pod Security* holds new pods to the level in their namespace’s label, `privileged`, `baseline` or `restricted`.',
  sought: 'namespace that sets a Pod Security level',
  kinds: [NAMESPACE],
  example(db, choose) {
    const levelOf = (name: string): string => db.topology.get(objectId(NAMESPACE, null, name))?.labels[ENFORCE] ?? '';
    const name = choose.namespace((each) => LEVELS.has(levelOf(each)));
    if (name === undefined) return undefined;
    const id = objectId(NAMESPACE, null, name);
    return {
      text: paragraph(say`${called(id)} enforces ${code(levelOf(name))}: ${LEVELS.get(levelOf(name))}.`),
      place: { focus: id, lens: 'security' },
      lit: [id],
    };
  },
};

function intercepts(rules: Field[]): Words {
  const resources = unique(rules.flatMap(resourcesIn));
  const spelled = resources.map((each) => {
    const group = /^\*\.(.+)/.exec(each)?.[1];
    return group === undefined
      ? code(each)
      : group.startsWith('*')
        ? 'every resource'
        : say`everything in ${code(group)}`;
  });
  return resources.length > 0 ? series(spelled, 3) : ['nothing'];
}

const admissionPolicy: Lesson = {
  key: 'admission-policy',
  title: 'The cluster’s own rules',
  idea: 'A team can add checks of its own. A *ValidatingAdmissionPolicy* is an expression that the API server tests writes against, once a binding puts it into force.',
  sought: 'ValidatingAdmissionPolicy',
  kinds: [POLICY],
  example(db, choose) {
    const found = choose.best([POLICY], ({ id }) => 1 + Number(db.topology.isNamed(id)));
    if (!found) return undefined;
    const spec = bodyOf(db, found.id).get('spec');
    const message = spec.itemsAt('validations')[0]?.get('message').string;
    const [bound] = idsOf(db.topology.referrers(found.id).filter(({ kindKey }) => kindKey === `${POLICY}Binding`));
    const denies = bound && bodyOf(db, bound).get('spec', 'validationActions').strings.includes('Deny');
    return {
      text: paragraph(
        say`${called(found.id)} checks ${intercepts(spec.itemsAt('matchConstraints', 'resourceRules'))}.`,
        bound && say`Its binding, ${link(bound)}, ${denies ? 'refuses' : 'only reports'} a write that fails.`,
        message && say`The message is: ${{ emphasis: message }}`,
      ),
      place: { focus: found.id, lens: 'security' },
      lit: [found.id, bound],
    };
  },
};

const webhook: Lesson = {
  key: 'webhook',
  title: 'Admission by webhook',
  idea: 'Admission can also ask a program. *Mutating webhooks* go first and may change the object, say to add a sidecar. *Validating webhooks* then accept or refuse it.',
  sought: 'admission webhook',
  kinds: WEBHOOK_CONFIGURATIONS,
  example(db, choose) {
    const found = choose.best(WEBHOOK_CONFIGURATIONS, (each) => 1 + Math.min(namedBy(each, 'uses', SERVICE).length, 1));
    if (!found) return undefined;
    const hooks = bodyOf(db, found.id).itemsAt('webhooks');
    const [hook] = hooks;
    const server = hook?.get('clientConfig', 'service').exists ? namedBy(found, 'uses', SERVICE)[0]?.id : undefined;
    const ignores = hook?.get('failurePolicy').string === 'Ignore';
    return {
      text: paragraph(
        say`${called(found.id)} asks ${server ? placed(server) : 'a server at a URL'} about ${intercepts(hook?.itemsAt('rules') ?? [])}${hooks.length > 1 && ', among others'}.`,
        hook && `If that does not answer, the write ${ignores ? 'goes through unchecked' : 'is refused'}.`,
      ),
      place: { focus: found.id },
      lit: [found.id, server],
    };
  },
};

export const SECURITY: Course = {
  category: 'security',
  title: 'Who may do what',
  summary: 'From a subject through its binding to a role, and then admission.',
  lessons: [subject, binding, role, people, podSecurity, admissionPolicy, webhook],
};
