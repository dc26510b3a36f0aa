import { expect, it } from 'vitest';
import { idOf, isObjectId, nameWithKind, parseId } from './identity';

it.each([
  ['apps/v1', 'Deployment', 'shop', 'apps/Deployment/shop/a'],
  ['v1', 'Node', undefined, 'core/Node/_/a'],
  ['v1', 'Node', '', 'core/Node/_/a'],
  ['serving.knative.dev/v1', 'Service', 'shop', 'serving.knative.dev/Service/shop/a'],
  ['extensions/v1beta1', 'Ingress', 'shop', 'networking.k8s.io/Ingress/shop/a'],
  ['extensions/v1beta1', 'Widget', 'shop', 'extensions/Widget/shop/a'],
])('identifies %s %s in %j', (apiVersion, kind, namespace, id) => {
  expect(idOf({ apiVersion, kind, metadata: { name: 'a', namespace } })).toBe(id);
});

it('keeps the slashes in a name', () => {
  const id = 'rbac.authorization.k8s.io/User/_/https://issuer.example/ada';
  expect(parseId(id)).toMatchObject({
    kindKey: 'rbac.authorization.k8s.io/User',
    namespace: null,
    name: 'https://issuer.example/ada',
  });
  expect(nameWithKind(id)).toBe('User https://issuer.example/ada');
});

it('needs all four parts', () => {
  expect(['core/Pod/shop/web', 'core/Pod/web', 'core/Pod//web', 'core/Pod/shop/', ''].map(isObjectId)).toEqual([
    true,
    false,
    false,
    false,
    false,
  ]);
});
