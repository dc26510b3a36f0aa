import { describe, expect, it } from 'vitest';
import { findings } from '@/lib/analysis/incidents/findings';
import { LAST_APPLIED } from '@/lib/k8s/declaration';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { driftReport, driftSummary } from './report';
import { desire, object, owns, reportOf } from './testing/drifting';

const [POLICY, DEPLOYMENT, HPA] = [
  'networking.k8s.io/v1/NetworkPolicy',
  'apps/v1/Deployment',
  'autoscaling/v2/HorizontalPodAutoscaler',
];
const pod = (spec: string) => `spec: {template: {spec: {${spec}}}}`;
const env = (...variables: string[]) => pod(`containers: [{name: app, env: [${variables.join()}]}]`);
const [HOST, URL, ESCAPED] = [
  '{name: HOST, value: db}',
  '{name: URL, value: "$(HOST):1"}',
  '{name: URL, value: "$$(HOST)"}',
];

it.each([
  [
    'an empty selector that is added',
    POLICY,
    'spec: {ingress: [{from: [{podSelector: {}}]}]}',
    'spec: {ingress: [{from: [{podSelector: {}, namespaceSelector: {}}]}]}',
    ['added spec.ingress[0].from[0].namespaceSelector'],
  ],
  [
    'one that is removed',
    'policy/v1/PodDisruptionBudget',
    'spec: {selector: {matchLabels: {}}, minAvailable: 1}',
    'spec: {minAvailable: 1}',
    ['removed spec.selector'],
  ],
  [
    'one of a custom kind',
    'monitoring.coreos.com/v1/Prometheus',
    'spec: {ruleSelector: {}, nodeSelector: {}, a: 1}',
    'spec: {a: 1}',
    ['removed spec.ruleSelector'],
  ],
  [
    'not one that is the same as none',
    POLICY,
    'spec: {policyTypes: [Ingress]}',
    'spec: {podSelector: {}, policyTypes: [Ingress]}',
    [],
  ],
  ["nor a Service's", 'v1/Service', 'spec: {selector: {}, type: ClusterIP}', 'spec: {type: ClusterIP}', []],
  [
    'the order of init containers',
    DEPLOYMENT,
    pod('initContainers: [{name: a}, {name: b}]'),
    pod('initContainers: [{name: b}, {name: a}]'),
    ['changed spec.template.spec.initContainers'],
  ],
  [
    'not that of containers',
    DEPLOYMENT,
    pod('containers: [{name: a}, {name: b}]'),
    pod('containers: [{name: b}, {name: a}]'),
    [],
  ],
  [
    'that of variables that expand',
    DEPLOYMENT,
    env(HOST, URL),
    env(URL, HOST),
    ['changed spec.template.spec.containers[name=app].env'],
  ],
  ['not that of others', DEPLOYMENT, env(HOST, ESCAPED), env(ESCAPED, HOST), []],
  [
    'not that of metrics',
    HPA,
    'spec: {metrics: [{type: Pods}, {type: Object}]}',
    'spec: {metrics: [{type: Object}, {type: Pods}]}',
    [],
  ],
  [
    'not that of RBAC rules',
    'rbac.authorization.k8s.io/v1/Role',
    'rules: [{verbs: [get]}, {verbs: [get, list], resources: [pods]}]',
    'rules: [{verbs: [list, get], resources: [pods]}, {verbs: [get]}]',
    [],
  ],
  [
    'that of arguments',
    DEPLOYMENT,
    pod('containers: [{name: app, args: [a, b]}]'),
    pod('containers: [{name: app, args: [b, a]}]'),
    ['changed spec.template.spec.containers[name=app].args'],
  ],
  [
    'not what the server drops',
    'v1/Service',
    'spec: {sessionAffinityConfig: {clientIP: {timeoutSeconds: 5}}}',
    'spec: {sessionAffinity: None}',
    [],
  ],
])('counts %s', (_, type, declared, live, expected) => {
  const managedFields = [owns('kubectl-edit', ['spec>ingress', 'rules'])];
  const { fields } = reportOf(object(type, declared), object(type, live, { managedFields }));
  expect(fields.map(({ change, field }) => `${change} ${field ?? ''}`)).toEqual(expected);
});

it.each([
  [
    POLICY,
    'spec: {egress: [{to: [{podSelector: {}}]}]}',
    'spec: {egress: [{to: [{podSelector: {}, namespaceSelector: {}}]}]}',
    ['spec.egress[0].to[0].namespaceSelector'],
  ],
  [POLICY, 'spec: {podSelector: {}}', 'spec: {podSelector: {}, ingress: [{}]}', ['spec.ingress[0]']],
  [
    POLICY,
    'spec: {egress: [{ports: [{port: 53}]}]}',
    '{metadata: {labels: {a: b}}, spec: {podSelector: {}, policyTypes: [Ingress, Egress], egress: [{ports: [{port: 53, protocol: TCP}]}]}}',
    [],
  ],
  [
    'rbac.authorization.k8s.io/v1/Role',
    'rules: [{verbs: [get]}]',
    'rules: [{verbs: [get]}, {verbs: ["*"]}]',
    ['rules[1]'],
  ],
  [
    'rbac.authorization.k8s.io/v1/ClusterRole',
    'aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}',
    '{aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}, rules: [{verbs: [get]}]}',
    [],
  ],
  [
    'rbac.authorization.k8s.io/v1/RoleBinding',
    'subjects: [{kind: User, name: ann}]',
    'subjects: [{kind: User, name: ann, apiGroup: rbac.authorization.k8s.io}]',
    [],
  ],
])('reports added access without managedFields: %s, %s to %s', (type, declared, live, expected) => {
  const scope: JsonObject = type.endsWith('ClusterRole') ? { namespace: '' } : {};
  const { fields } = reportOf(object(type, declared, scope), object(type, live, scope));
  expect(fields.map(({ field }) => field)).toEqual(expected);
});

describe('replicas', () => {
  const scaler = (status: string, minReplicas = 1) =>
    object(
      HPA,
      `{spec: {minReplicas: ${minReplicas}, scaleTargetRef: {kind: Deployment, name: web}}, status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "${status}"}]}}`,
      { uid: 'hpa' },
    );
  it.each<[string, KubeObject, number, string, boolean]>([
    ['under an autoscaler that acts', scaler('True'), 5, 'kubectl', false],
    ['at zero, which switches it off', scaler('True'), 0, 'kubectl', true],
    ['at zero, where it may scale to zero', scaler('True', 0), 0, 'kubectl', false],
    ['set by hand under one that fails', scaler('False'), 5, 'kubectl', true],
    ['as one that fails has left them', scaler('False'), 5, 'kube-controller-manager', false],
  ])('%s', (_, hpa, replicas, manager, isDrift) => {
    const managedFields = [owns(manager, ['spec>replicas'], { subresource: 'scale' })];
    const live = object(DEPLOYMENT, `spec: {replicas: ${replicas}}`, { managedFields });
    expect(reportOf(object(DEPLOYMENT, 'spec: {replicas: 2}'), live, { beside: [hpa] }).fields).toHaveLength(
      Number(isDrift),
    );
  });
});

it('takes kubectl replace for a hand edit, though it rewrites the annotation', () => {
  const edited = object('v1/ConfigMap', 'data: {a: a, mode: new}');
  const managedFields = [
    owns('kubectl-client-side-apply', ['data>a']),
    owns('kubectl-replace', ['data>mode', `metadata>annotations>${LAST_APPLIED}`]),
  ];
  const live = {
    ...edited,
    metadata: { ...edited.metadata, managedFields, annotations: { [LAST_APPLIED]: JSON.stringify(edited) } },
  };
  expect(driftReport(clusterOf([live]).read(), idOf(live))?.fields).toMatchObject([
    { change: 'edited', field: 'data.mode', managers: ['kubectl-replace'] },
  ]);
});

it('quotes a long value around the place where it differs', () => {
  const settings = (level: string) =>
    object('v1/ConfigMap', `data: {file: "${'x'.repeat(300)} level=${level} ${'y'.repeat(300)}"}`);
  const cluster = clusterOf([settings('debug')]);
  cluster.graph.apply(desire(settings('info')), NOW);
  expect(findings(cluster.read(), [])[0]?.message).toMatch(
    /set to …x+ level=debug y+…, but web.yaml declares …x+ level=info y+…$/,
  );
});

it('does not take an empty ConfigMap for a dump without managedFields', () => {
  const noticesWith = (live: string) => {
    const cluster = clusterOf([object('v1/ConfigMap', live)]);
    cluster.graph.apply(desire(object('v1/ConfigMap', 'data: {a: a}')), NOW);
    return driftSummary(cluster.read()).notices.map(({ code }) => code);
  };
  expect([noticesWith('{}'), noticesWith('data: {a: b}')]).toEqual([[], ['blame-unavailable']]);
});
