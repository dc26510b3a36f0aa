import { casesIn, fixture } from '@/lib/kinds/testing/fixture';
import { describeRelationships } from '@/lib/kinds/testing/relationship-cases';
import { SECURITY_KINDS } from '.';

const access = fixture(`
ServiceAccount web: {secrets: [{name: token}], imagePullSecrets: [{name: registry}]}
RoleBinding read:
  roleRef: {kind: Role, name: reader}
  subjects: [{kind: ServiceAccount, name: web}, {kind: User, name: ada}, {kind: Group, name: ops}]
RoleBinding wide: {roleRef: {kind: ClusterRole, name: reader}}
ClusterRoleBinding read:
  roleRef: {kind: ClusterRole, name: reader}
  subjects: [{kind: User, name: "system:serviceaccount:other:web"}]
ClusterRole all: {aggregationRule: {clusterRoleSelectors: [{matchLabels: {aggregate: "true"}}]}}
ClusterRole reader, Role reader: {labels: {aggregate: "true"}}
ClusterRole writer: {labels: {aggregate: "false"}}
PodCertificateRequest web: {spec: {podName: web}}
PeerAuthentication istio-system/all, Namespace mesh-member: {}
AuthorizationPolicy web: {spec: {selector: {matchLabels: {app: web}}}}
Pod web, Pod other/web: {labels: {app: web}}
ServiceAccount other/web, Secret token, Secret other/token, Secret registry, Secret other/registry: {}
`);

const SCOPE = 'namespaceSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}';
const RULES = '[{apiGroups: [example.com], resources: [widgets/status], operations: [UPDATE]}]';
const CRD = 'CustomResourceDefinition';

const admission = ['Validating', 'Mutating'].flatMap((type) => {
  const [webhooks, policy] = [`${type}WebhookConfiguration hooks`, `${type}AdmissionPolicy`];
  const objects = fixture(`
${webhooks}: {webhooks: [{name: check, clientConfig: {service: {name: hook, namespace: other}}, rules: ${RULES}, ${SCOPE}}]}
ValidatingAdmissionPolicy limits, MutatingAdmissionPolicy limits:
  spec: {paramKind: {apiVersion: v1, kind: ConfigMap}, matchConstraints: {resourceRules: ${RULES}}}
${policy}Binding b: {spec: {policyName: limits, paramRef: {name: limits, namespace: shop}, matchResources: {${SCOPE}}}}
Namespace other: {labels: {exempt: "yes"}}
Namespace shop, Service hook, Service other/hook, ConfigMap limits, Secret limits: {}
${CRD} widgets.example.com, ${CRD} gadgets.example.com, ${CRD} widgets.example.org: {}
`);
  const otherPolicy = `${type === 'Mutating' ? 'Validating' : 'Mutating'}AdmissionPolicy`;
  return casesIn(objects, {
    [`${webhooks} uses Service other/hook, not Service hook`]: {
      field: 'webhooks[name=check].clientConfig.service.name',
    },
    [`${webhooks} governs ${CRD} widgets.example.com, not ${CRD} gadgets.example.com`]: {
      field: 'webhooks[name=check].rules[0]',
      note: 'UPDATE',
    },
    [`${webhooks} governs Namespace shop, not Namespace other`]: { field: 'webhooks[name=check].namespaceSelector' },
    [`${policy} limits governs ${CRD} widgets.example.com, not ${CRD} widgets.example.org`]: {
      field: 'spec.matchConstraints.resourceRules[0]',
    },
    [`${policy}Binding b binds ${policy} limits, not ${otherPolicy} limits`]: { field: 'spec.policyName' },
    [`${policy}Binding b uses ConfigMap limits, not Secret limits`]: { field: 'spec.paramRef' },
    [`${policy}Binding b governs Namespace shop, not Namespace other`]: {
      field: 'spec.matchResources.namespaceSelector',
    },
  });
});

describeRelationships(SECURITY_KINDS, [
  ...admission,
  ...casesIn(access, {
    'ServiceAccount web uses Secret token, not Secret other/token': { field: 'secrets[name=token].name' },
    'ServiceAccount web uses Secret registry, not Secret other/registry': {
      field: 'imagePullSecrets[name=registry].name',
    },
    'RoleBinding read binds Role reader, not ClusterRole reader': { field: 'roleRef.name' },
    'RoleBinding wide binds ClusterRole reader, not Role reader': { field: 'roleRef.name' },
    'ClusterRoleBinding read binds ClusterRole reader, not Role reader': { field: 'roleRef.name' },
    'RoleBinding read grants ServiceAccount web, not ServiceAccount other/web': { field: 'subjects[0].name' },
    'RoleBinding read grants User ada, not Group ada': { field: 'subjects[1].name' },
    'RoleBinding read grants Group ops, not User ops': { field: 'subjects[2].name' },
    'ClusterRoleBinding read grants ServiceAccount other/web, not ServiceAccount web': { field: 'subjects[0].name' },
    'ClusterRole all uses ClusterRole reader, not ClusterRole writer': {
      field: 'aggregationRule.clusterRoleSelectors[0]',
    },
    'PodCertificateRequest web binds Pod web, not Pod other/web': { field: 'spec.podName' },
    'PeerAuthentication istio-system/all governs Namespace mesh-member, not Pod web': { field: 'metadata.namespace' },
    'AuthorizationPolicy web governs Pod web, not Pod other/web': { field: 'spec.selector.matchLabels' },
  }),
]);
