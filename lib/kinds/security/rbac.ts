import type { Field } from '@/lib/k8s/field';
import { nameWithKind, parseId, type Identity, type KindKey } from '@/lib/k8s/identity';
import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  GROUP,
  ROLE,
  ROLE_BINDING,
  SERVICE_ACCOUNT,
  USER,
} from '@/lib/k8s/kind-keys';
import { rulesIn } from '@/lib/k8s/rbac-rule';
import { labelSelector, type Labels } from '@/lib/k8s/selector';
import { subjectOfUser } from '@/lib/k8s/subjects';
import { counted } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import type {
  DetailSection,
  KindDefinition,
  LocalFinding,
  NamedTarget,
  RuleContext,
  Relationship,
  Summary,
} from '@/lib/kinds/definition';
import { named, referenced } from '@/lib/kinds/targets';
import { resourcesIn } from './resource-rules';

const USER_FACING_ROLES = ['cluster-admin', 'admin', 'edit', 'view'];

/** Kubernetes and its distributions ship bindings for components that a given cluster may not run. */
export function isStock(name: string, labels: Labels): boolean {
  return /^(system|kubeadm|eks):/.test(name) || hasStockLabel(labels);
}

export function hasStockLabel(labels: Labels): boolean {
  return ['kubernetes.io/bootstrapping', 'addonmanager.kubernetes.io/mode'].some((mark) => Object.hasOwn(labels, mark));
}

function ruleDetails(subject: Summary, ctx: RuleContext): DetailSection[] {
  const rules = ctx.body(subject.id).itemsAt('rules');
  const rows = rules.flatMap((rule) => {
    const names = rule.get('resourceNames').strings.join(', ');
    const what = [...resourcesIn(rule), ...rule.get('nonResourceURLs').strings].join(', ');
    return row(names ? `${what} named ${names}` : what, rule.get('verbs').strings.join(', '));
  });
  return section('Rules', rows);
}

const role: KindDefinition = {
  key: ROLE,
  category: 'security',
  namespaced: true,
  describe: (object) => counted(object.itemsAt('rules').length, 'rule'),
  facts: (object) => ({ rules: rulesIn(object) }),
  details: ruleDetails,
};

const clusterRole: KindDefinition = {
  key: CLUSTER_ROLE,
  category: 'security',
  namespaced: false,
  isHub: ({ name }) => USER_FACING_ROLES.includes(name) || name === 'system:auth-delegator',
  relationships: [
    {
      type: 'uses',
      to: [CLUSTER_ROLE],
      declaredBy: '`aggregationRule.clusterRoleSelectors`',
      declared: (object) =>
        object.itemsAt('aggregationRule', 'clusterRoleSelectors').map((field) => ({
          kind: CLUSTER_ROLE,
          namespace: null,
          selector: labelSelector(field),
          field: field.path,
          note: 'aggregates its rules',
        })),
    },
  ],
  describe: (object) =>
    dotted(counted(object.itemsAt('rules').length, 'rule'), object.get('aggregationRule').exists && 'aggregated'),
  facts: (object) => ({ rules: rulesIn(object) }),
  details: ruleDetails,
};

function roleOf(binding: Field, { namespace, name }: Identity): NamedTarget[] {
  const reference = binding.get('roleRef');
  const extra = isStock(name, binding.get('metadata', 'labels').stringMap) ? { optional: true as const } : {};
  return reference.get('kind').string === 'Role'
    ? named(reference.get('name'), ROLE, namespace, extra)
    : named(reference.get('name'), CLUSTER_ROLE, null, extra);
}

/** A binding works whether or not its subjects exist. */
function subjectOf(subject: Field, home: string | null): NamedTarget[] {
  const name = subject.get('name');
  const kind = subject.get('kind').string;
  if (kind === 'Group') return named(name, GROUP, null);
  if (kind === 'ServiceAccount') return referenced(subject, SERVICE_ACCOUNT, home, { optional: true });
  const id = subjectOfUser(name.string ?? '');
  if (parseId(id).kindKey !== SERVICE_ACCOUNT) return named(name, USER, null);
  return [{ id, field: name.path, optional: true, note: 'by its user name' }];
}

const BINDING_RELATIONSHIPS: readonly Relationship[] = [
  { type: 'binds', to: [ROLE, CLUSTER_ROLE], declaredBy: '`roleRef`', declared: roleOf },
  {
    type: 'grants',
    to: [SERVICE_ACCOUNT, USER, GROUP],
    declaredBy: '`subjects`',
    declared: (object, { namespace }) => object.itemsAt('subjects').flatMap((subject) => subjectOf(subject, namespace)),
  },
];

/** Nothing is broken, but whoever creates that ServiceAccount gets the role. */
function absentSubjects(binding: Summary, ctx: RuleContext): LocalFinding[] {
  if (isStock(binding.name, binding.labels)) return [];
  return binding.references.flatMap((reference) => {
    if (reference.type !== 'grants' || !('id' in reference) || ctx.presence(reference.id) !== 'missing') return [];
    const { namespace, name } = parseId(reference.id);
    const message = `${nameWithKind(binding.id)} grants its role to ServiceAccount ${namespace ?? '?'}/${name}, which does not exist`;
    return [
      { rule: 'absent-subject', severity: 'info' as const, message, field: reference.field, related: [reference.id] },
    ];
  });
}

function binding(key: KindKey, namespaced: boolean): KindDefinition {
  return {
    key,
    category: 'security',
    namespaced,
    relationships: BINDING_RELATIONSHIPS,
    check: absentSubjects,
    describe: (object) =>
      dotted(object.get('roleRef', 'name').string, counted(object.itemsAt('subjects').length, 'subject')),
  };
}

export const RBAC_KINDS: readonly KindDefinition[] = [
  role,
  clusterRole,
  binding(ROLE_BINDING, true),
  binding(CLUSTER_ROLE_BINDING, false),
  { key: USER, category: 'security', namespaced: false, implied: true },
  {
    key: GROUP,
    category: 'security',
    namespaced: false,
    implied: true,
    isHub: ({ name }) => name.startsWith('system:'),
  },
];
