import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readPaths, readStdin } from './testing/drain';
import { folderWith } from './testing/folder';

const item = (name: string, namespace?: string) => ({ metadata: { name, namespace, uid: name } });
const list = (kind: string, ...items: unknown[]) => ({ apiVersion: 'v1', items, kind: `${kind}List`, metadata: {} });
const [NODES, PODS, SERVICES] = [
  list('Node', item('n1')),
  list('Pod', item('p', 'shop')),
  list('Service', item('s', 'shop')),
];
const IDS = ['core/Node/_/n1', 'core/Pod/shop/p', 'core/Service/shop/s'];
const json = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;

describe('kubectl cluster-info dump', () => {
  const mark = (word: string, container: string) => `==== ${word} logs for container ${container} of pod shop/p ====\n`;
  const log = (container: string, text: string) => mark('START', container) + text + mark('END', container);
  const LOGGED = { apiVersion: 'v1', kind: 'Secret', ...item('logged') };
  const LOGS =
    log('a', `{"level": "info\n---\n${stringify(LOGGED)}${mark('END', 'other')}${json(LOGGED)}\0no last newline`) +
    log('b', '');

  it.each([
    ['JSON', json],
    ['YAML', (value: unknown) => `---\n${stringify(value)}`],
    ['YAML without separators', (value: unknown) => stringify(value)],
    ['JSON on Windows', (value: unknown) => json(value).replaceAll('\n', '\r\n')],
  ])('as %s gives every list, and nothing from the logs', async (_, print) => {
    const dump = `${print(NODES)}${print(PODS)}${LOGS}${print(SERVICES)}Cluster info dumped to standard output\n`;
    expect(await readStdin(dump)).toMatchObject({ ids: IDS, problems: [] });
  });

  it('keeps the line numbers after a log, and reports a log that never ends', async () => {
    const { ids, problems } = await readStdin(
      `${JSON.stringify(PODS)}\n${log('a', '1\n2\n')}---\nkind: Pod\nmetadata: {}\n${mark('START', 'b')}---\na: [`,
    );
    expect(ids).toEqual(['core/Pod/shop/p']);
    expect(problems).toEqual([
      'stdin:7: the object has no apiVersion.',
      'stdin:9: this log never ends, so the dump is cut short.',
    ]);
  });
});

describe('dumps appended to one file', () => {
  const service = { apiVersion: 'v1', kind: 'Service', ...item('s', 'shop') };
  const pod = { kind: 'Pod', apiVersion: 'v1', ...item('p', 'shop') };

  it.each([
    ['lists', [NODES, list('Pod'), PODS, SERVICES]],
    ['lists and objects', [NODES, pod, service]],
  ])('are all read: %s', async (_, values) => {
    expect(await readStdin(values.map((value) => stringify(value)).join(''))).toMatchObject({ ids: IDS, problems: [] });
  });

  it('may mix YAML and JSON', async () => {
    expect(await readStdin(stringify(NODES) + json(PODS) + stringify(SERVICES))).toMatchObject({
      ids: IDS,
      problems: [],
    });
  });

  it('lose only the broken one', async () => {
    const { ids, problems } = await readStdin(`${stringify(NODES)}apiVersion: v1\nkind: a: b\n${stringify(PODS)}`);
    expect([ids, problems]).toEqual([IDS.slice(0, 2), [expect.stringContaining('stdin:9: ')]]);
  });
});

describe('objects without a kind', () => {
  it('get it from their place in an Insights archive', async () => {
    const folder = await folderWith({
      'config/node/n.json': json(item('n1')),
      'config/pod/shop/p.json': json(item('p', 'shop')),
      'config/version.json': json(item('version')),
      'config/clusteroperator/dns.json': json(item('dns')),
      'config/clusteroperator/operator.openshift.io/dns/default.json': json({ apiVersion: 'v1', kind: 'A', spec: {} }),
      'conditional/namespaces/shop/pods/q/q.json': json(item('q', 'shop')),
      'events/shop.json': json({ items: [{ namespace: 'shop', reason: 'Pulled' }] }),
    });
    expect(await readPaths([folder])).toMatchObject({
      ids: [
        'core/Pod/shop/q',
        'config.openshift.io/ClusterOperator/_/dns',
        'core/Node/_/n1',
        'core/Pod/shop/p',
        'config.openshift.io/ClusterVersion/_/version',
      ],
      problems: [],
    });
  });

  it('are reported elsewhere, unless they never came from a cluster', async () => {
    const folder = await folderWith({
      'nodes.json': json(NODES),
      'lost.json': json(item('lost')),
      'config/pod/values.json': json({ metadata: { name: 'a chart' } }),
    });
    const { ids, problems } = await readPaths([folder]);
    expect([ids.length, problems]).toEqual([1, [expect.stringContaining('lost.json:1: the object has no kind')]]);
  });
});

it.each([
  ['apps/v1', 'Deployment', { replicas: 2 }, { replicas: 2, readyReplicas: 2 }],
  ['apps/v1', 'DaemonSet', {}, { desiredNumberScheduled: 2, numberReady: 2 }],
  ['batch/v1', 'Job', { completions: 2 }, { succeeded: 2 }],
  ['policy/v1', 'PodDisruptionBudget', {}, { currentHealthy: 2, disruptionsAllowed: 1 }],
  ['v1', 'Pod', {}, { containerStatuses: [{ ready: true, restartCount: 3, state: { terminated: { exitCode: 1 } } }] }],
  ['v1', 'Node', { unschedulable: true }, { capacity: { pods: '110' } }],
  ['argoproj.io/v1alpha1', 'Rollout', { replicas: 2 }, { readyReplicas: 2, observedGeneration: '3' }],
])('reads a dumped %s %s whose values are all quoted', async (apiVersion, kind, spec, status) => {
  const quoted = JSON.stringify(
    { apiVersion, kind, metadata: { name: 'a', resourceVersion: '7' }, spec, status },
    (_, value: unknown) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  );
  expect(await readStdin(quoted)).toMatchObject({ objects: [{ spec, status }], problems: [] });
});
