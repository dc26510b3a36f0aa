import { expect, it } from 'vitest';
import { clusterOf } from '@/lib/testing/cluster';
import { fixture, id } from './testing/fixture';

const OBJECTS = `
Secret a, Secret other/a, ConfigMap a, ConfigMap b, Issuer a, ClusterIssuer a, Certificate other/a, Middleware my-team/a-b: {}`;

it.each([
  ['Ingress', 'nginx.ingress.kubernetes.io/auth-secret: a', ['Secret a']],
  ['Ingress', 'nginx.ingress.kubernetes.io/auth-tls-secret: other/a', ['Secret other/a']],
  ['Ingress', 'nginx.ingress.kubernetes.io/custom-headers: shop/a', ['ConfigMap a']],
  ['Ingress', 'nginx.ingress.kubernetes.io/auth-secret: absent', []],
  ['Ingress', 'nginx.ingress.kubernetes.io/auth-realm: a', []],
  ['Ingress', 'cert-manager.io/cluster-issuer: a', ['ClusterIssuer a']],
  ['Gateway', 'cert-manager.io/issuer: a', ['Issuer a']],
  [
    'Ingress',
    'traefik.ingress.kubernetes.io/router.middlewares: "a@file, my-team-a-b@kubernetescrd"',
    ['Middleware my-team/a-b'],
  ],
  ['ValidatingWebhookConfiguration', 'cert-manager.io/inject-ca-from: other/a', ['Certificate other/a']],
  ['ValidatingWebhookConfiguration', 'cert-manager.io/inject-ca-from-secret: a', []],
  ['Deployment', 'configmap.reloader.stakater.com/reload: "a,b"', ['ConfigMap a', 'ConfigMap b']],
])('%s with %s', (kind, annotation, targets) => {
  const db = clusterOf(fixture(`${kind} x: {annotations: {${annotation}}}${OBJECTS}`)).read();
  const edges = db.outgoing(id(`${kind} x`));
  expect(edges).toMatchObject(targets.map((target) => ({ to: id(target), type: 'uses', inferred: true })));
  for (const edge of edges) expect(db.incoming(edge.to)).toContainEqual(edge);
});
