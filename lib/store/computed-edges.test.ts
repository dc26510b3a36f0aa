import { expect, it, vi } from 'vitest';
import { clusterOf } from '@/lib/testing/cluster';

const pod = (namespace: string) => `{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: ${namespace} } }`;
const policy = (namespace: string, name: string, peer: string) =>
  `{ apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: ${name}, namespace: ${namespace} },
     spec: { podSelector: {}, ingress: [{ from: [${peer}] }] } }`;

it('finds the policies that allow a pod without working out those that stay in another namespace', () => {
  const toA = '{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: a } } }';
  const local = ['a', 'b'].flatMap((each) => [pod(each), policy(each, 'local', '{ podSelector: {} }')]);
  const { graph, read } = clusterOf([...local, policy('a', 'named', toA), policy('b', 'distant', toA)].join('\n---\n'));
  const db = read();
  const body = vi.spyOn(graph, 'body');
  const allowing = db.incoming('core/Pod/a/p').filter(({ type }) => type === 'allows');
  expect(allowing.map(({ from }) => from.split('NetworkPolicy/')[1]).sort()).toEqual([
    'a/local',
    'a/named',
    'b/distant',
  ]);
  expect(body).not.toHaveBeenCalledWith('networking.k8s.io/NetworkPolicy/b/local');
});
