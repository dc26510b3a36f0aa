import { expect, it } from 'vitest';
import { packedCluster } from '@/lib/testing/packed-cluster';

const pod = (namespace: string) => `{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: ${namespace} } }`;
const policy = (namespace: string, name: string, peer: string) =>
  `{ apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: ${name}, namespace: ${namespace} },
     spec: { podSelector: {}, ingress: [{ from: [${peer}] }] } }`;

it('finds the policies that allow a pod without working out those that stay in another namespace', () => {
  const toA = '{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: a } } }';
  const local = ['a', 'b'].flatMap((each) => [pod(each), policy(each, 'local', '{ podSelector: {} }')]);
  const yaml = [...local, policy('a', 'named', toA), policy('b', 'distant', toA)].join('\n---\n');
  const { read, unpackedBy } = packedCluster(yaml);
  const db = read();
  const unpacked = unpackedBy(() => {
    const allowing = db.incoming('core/Pod/a/p').filter(({ type }) => type === 'allows');
    const policies = allowing.map(({ from }) => from.split('NetworkPolicy/')[1]);
    expect(policies.sort()).toEqual(['a/local', 'a/named', 'b/distant']);
  });
  expect(unpacked).toContain('networking.k8s.io/NetworkPolicy/b/distant');
  expect(unpacked).not.toContain('networking.k8s.io/NetworkPolicy/b/local');
});
