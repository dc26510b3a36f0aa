import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import { kindKeyOf, objectId } from '@/lib/k8s/identity';
import { ADMISSION, CRD, NAMESPACE, SERVICE } from '@/lib/k8s/kind-keys';
import { labelSelector } from '@/lib/k8s/selector';
import { counted, listed } from '@/lib/k8s/text';
import { dotted, row, section } from '@/lib/kinds/card-text';
import { staleStatus } from '@/lib/kinds/conditions';
import type { KindDefinition, NamedTarget, RuleContext, Relationship, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { checkBackendPort } from '@/lib/kinds/networking/backend-ports';
import { named, referenced } from '@/lib/kinds/targets';
import { intercepted, rulesIn, scopeRows } from './admission-scope';
import { resourcesIn } from './resource-rules';

const CLUSTER_WIDE = { category: 'security', namespaced: false } as const;

export function webhooksOf(object: Field): Field[] {
  return object.get('webhooks').items('name');
}

export function serviceOf(webhook: Field): NamedTarget[] {
  // A webhook that may fail, or that intercepts nothing, breaks no request by being absent.
  const isHarmless = webhook.get('failurePolicy').string === 'Ignore' || rulesIn(webhook).length === 0;
  const extra = { note: webhook.get('name').string, ...(isHarmless && { optional: true as const }) };
  return referenced(webhook.get('clientConfig', 'service'), SERVICE, null, extra);
}

export function describeResources(scopes: Field[]): string {
  return listed(unique(scopes.flatMap(rulesIn).flatMap(resourcesIn)));
}

const WEBHOOK_RELATIONSHIPS: readonly Relationship[] = [
  {
    type: 'uses',
    to: [SERVICE],
    declaredBy: '`webhooks[].clientConfig.service`',
    declared: (object) => webhooksOf(object).flatMap(serviceOf),
  },
  {
    type: 'governs',
    to: [CRD, NAMESPACE],
    declaredBy: '`webhooks[].rules` that name a group, and `namespaceSelector`',
    computed: (subject, ctx) => webhooksOf(ctx.body(subject.id)).flatMap((webhook) => intercepted(webhook, ctx)),
  },
];

function webhookConfiguration(kind: string): KindDefinition {
  return {
    ...CLUSTER_WIDE,
    key: `${ADMISSION}/${kind}`,
    relationships: WEBHOOK_RELATIONSHIPS,
    check: (subject, ctx) =>
      webhooksOf(ctx.body(subject.id)).flatMap((webhook) =>
        serviceOf(webhook).flatMap(({ id, optional }) =>
          optional ? [] : checkBackendPort(subject, id, webhook.get('clientConfig', 'service', 'port'), ctx),
        ),
      ),
    describe: (object) => dotted(counted(webhooksOf(object).length, 'webhook'), describeResources(webhooksOf(object))),
    details: (subject, ctx) =>
      webhooksOf(ctx.body(subject.id)).flatMap((webhook) =>
        section(`Webhook ${webhook.get('name').string ?? ''}`, [
          ...scopeRows(webhook),
          ...row('URL', webhook.get('clientConfig', 'url').string),
          ...row(
            'If it fails',
            webhook.get('failurePolicy').string === 'Ignore' ? 'The request goes on' : 'The request is refused',
          ),
        ]),
      ),
  };
}

const policyScope: Relationship = {
  type: 'governs',
  to: [CRD, NAMESPACE],
  declaredBy: '`spec.matchConstraints` or `spec.matchResources`',
  computed: (subject, ctx) => intercepted(scopeOf(ctx.body(subject.id)), ctx),
};

function scopeOf(object: Field): Field {
  const constraints = object.get('spec', 'matchConstraints');
  return constraints.exists ? constraints : object.get('spec', 'matchResources');
}

/** A type-checking warning does not stop a policy, so it is shown and leaves the policy converged. */
function healthOfPolicy(object: Field): Health {
  if (!object.get('status', 'observedGeneration').exists) return { state: 'unknown', reason: 'Not type-checked yet' };
  const warnings = object.itemsAt('status', 'typeChecking', 'expressionWarnings');
  const detail = warnings.flatMap((each) => each.get('warning').string ?? []).join('\n') || undefined;
  return staleStatus(object) ?? { state: 'converged', detail };
}

function policy(kind: string, health?: KindDefinition['health']): KindDefinition {
  return {
    ...CLUSTER_WIDE,
    key: `${ADMISSION}/${kind}`,
    relationships: [policyScope],
    health,
    describe: (object) => describeResources([scopeOf(object)]),
    details: (subject, ctx) => {
      const object = ctx.body(subject.id);
      const rules = object.itemsAt('spec', 'validations');
      return [
        ...section('Intercepts', scopeRows(scopeOf(object))),
        ...section(
          'Validations',
          rules.flatMap((rule) => row(rule.get('message').string ?? 'Must hold', rule.get('expression').string)),
        ),
      ];
    },
  };
}

const policyOfBinding: Relationship = {
  type: 'binds',
  to: [`${ADMISSION}/ValidatingAdmissionPolicy`, `${ADMISSION}/MutatingAdmissionPolicy`],
  declaredBy: '`spec.policyName`',
  declared: (object, { group, kind }) =>
    named(object.get('spec', 'policyName'), `${group}/${kind.replace(/Binding$/, '')}`, null),
};

/** The binding names the parameters, and its policy says what kind they are. */
function parametersOf(binding: Summary, ctx: RuleContext): NamedTarget[] {
  const reference = ctx.body(binding.id).get('spec', 'paramRef');
  const [owner] = binding.references.flatMap((each) => ctx.targets(each));
  const type = owner && ctx.body(owner.id).get('spec', 'paramKind');
  if (!reference.exists || !type?.exists) return [];
  const kind = kindKeyOf(type.get('apiVersion').string ?? '', type.get('kind').string ?? '');
  const [name, namespace] = [reference.get('name').string, reference.get('namespace').string];
  const edge = { field: reference.path, note: 'parameters' };
  if (name !== undefined && namespace !== undefined) return [{ id: objectId(kind, namespace, name), ...edge }];
  // Without a namespace, the parameters are looked up in the namespace of each admission request.
  return ctx
    .list(kind, namespace ?? null, labelSelector(reference.get('selector')))
    .flatMap((each) => (name === undefined || each.name === name ? [{ id: each.id, ...edge }] : []));
}

const BINDING_RELATIONSHIPS: readonly Relationship[] = [
  policyOfBinding,
  { type: 'uses', to: [], declaredBy: "`spec.paramRef`, of the policy's `paramKind`", computed: parametersOf },
  policyScope,
];

function policyBinding(kind: string): KindDefinition {
  return {
    ...CLUSTER_WIDE,
    key: `${ADMISSION}/${kind}`,
    relationships: BINDING_RELATIONSHIPS,
    describe: (object) =>
      dotted(object.get('spec', 'policyName').string, object.get('spec', 'validationActions').strings.join(', ')),
    details: (subject, ctx) => section('Narrowed to', scopeRows(scopeOf(ctx.body(subject.id)))),
  };
}

export const ADMISSION_KINDS = [
  webhookConfiguration('ValidatingWebhookConfiguration'),
  webhookConfiguration('MutatingWebhookConfiguration'),
  policy('ValidatingAdmissionPolicy', healthOfPolicy),
  policy('MutatingAdmissionPolicy'),
  policyBinding('ValidatingAdmissionPolicyBinding'),
  policyBinding('MutatingAdmissionPolicyBinding'),
];
