import { describe, expect, it } from 'vitest';
import { app, condition, CRASHING, make, service } from '@/lib/analysis/incidents/root-cause/testing/objects';
import { allFindings } from '@/lib/analysis/posture/all-findings';
import type { KubeObject } from '@/lib/k8s/identity';
import { clusterOf } from '@/lib/testing/cluster';
import { folderWith } from '@/server/sources/files/testing/folder';
import { runCli } from './testing/run-cli';

const list = (items: KubeObject[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const check = (objects: KubeObject[], ...flags: string[]) =>
  runCli(['check', '--from', '-', ...flags], { input: list(objects) });

const HEALTHY = [...app('shop/cart'), service('shop/cart')];
const FAILING = [...app('shop/web', { status: CRASHING }), service('shop/web')];
const DANGLING = app('shop/blog', { container: { envFrom: [{ secretRef: { name: 'keys' } }] } });
const NOTEWORTHY = make('rbac.authorization.k8s.io/v1', 'RoleBinding', 'shop/old', {
  subjects: [{ kind: 'ServiceAccount', namespace: 'shop', name: 'gone' }],
});

describe('text', () => {
  it('says plainly that all is well', async () => {
    expect(await check(HEALTHY)).toEqual({ code: 0, stdout: 'All is well: no findings in 5 objects.\n', stderr: '' });
  });

  it('does not call a manifest well that never ran', async () => {
    const manifest = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' } };
    expect(await check([manifest])).toMatchObject({ code: 0, stdout: 'No findings in 1 object (1 unknown).\n' });
  });

  it('has a block for each incident', async () => {
    const { code, stdout } = await check([...FAILING, ...DANGLING], '--complete');
    expect(code).toBe(1);
    expect(stdout).toBe(`error    web has 0 of 2 ready because its pods keep crashing: container app exits with code 1
         look at   Pod shop/web-0
         affects   Deployment web and Service web
         symptoms  4 findings on 1 ReplicaSet, 2 Pods and 1 Service
         since     2026-01-01T11:30:00Z (0s)
         suspect   no known change explains it

warning  Deployment blog needs Secret keys, which does not exist
         look at   Secret shop/keys
         affects   Deployment blog
         symptoms  3 findings on 1 ReplicaSet and 2 Pods
         suspect   no known change explains it

1 error and 1 warning in 9 objects.

Posture: 2 notes on safeguards that are weak or absent.
  Pods that no NetworkPolicy covers (no-network-policy)
    - shop: No NetworkPolicy selects the pods of Deployment blog
    - shop: No NetworkPolicy selects the pods of Deployment web
`);
  });

  it('lets no text from a cluster drive the terminal', async () => {
    const ready = condition('Ready', 'False', { reason: 'Failed', message: '\u001b[2Jgone\nAll is well' });
    const { stdout } = await check([
      make('example.com/v1', 'Thing', 'shop/a\u0007', { status: { conditions: [ready] } }),
    ]);
    expect(stdout).toContain('Thing a\\u0007 is degraded: Failed: \\u001b[2Jgone All is well');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  });
});

it('prints as JSON the list that the API serves, for the namespaces asked for', async () => {
  const objects = [...FAILING, ...app('other/web', { status: CRASHING })];
  const { stdout } = await check(objects, '-o', 'json', '-n', 'shop', '--complete');
  const expected = allFindings(clusterOf(objects).read(), ['shop'], { posture: true });
  expect(expected.map(({ posture }) => posture ?? false)).toEqual([false, false, false, false, false, true]);
  expect(JSON.parse(stdout)).toEqual({ findings: expected });
});

it("leaves out the posture of Kubernetes' own components unless asked, and all posture on request", async () => {
  const run = (...flags: string[]) => check(app('kube-system/coredns'), '--complete', '--fail-on', 'info', ...flags);
  const results = await Promise.all([run(), run('--include-system'), run('--include-system', '--no-posture')]);
  expect(results.map(({ code, stdout }) => [code, stdout.includes('Deployment coredns')])).toEqual([
    [0, false],
    [1, true],
    [0, false],
  ]);
});

describe.concurrent('the exit code', () => {
  it.for([
    ['an error', FAILING, 'error', 1],
    ['a warning', DANGLING, 'error', 0],
    ['a warning', DANGLING, undefined, 1],
    ['a note', [NOTEWORTHY], undefined, 0],
    ['a note', [NOTEWORTHY], 'info', 1],
  ] as const)('for %s (case %#) follows --fail-on', async ([, objects, level, code], { expect }) => {
    const result = await check([...objects], '--complete', ...(level ? ['--fail-on', level] : []));
    expect(result.code).toBe(code);
  });

  it('is 0 for a reference that files cannot prove missing', async ({ expect }) => {
    expect((await check(DANGLING)).code).toBe(0);
  });

  it.for([
    [['--fail-on', 'fatal'], 'Allowed choices are error, warning, info'],
    [['-n', 'shpo'], 'The source holds nothing in namespace shpo.'],
    [['--from', 'no-such-file.yaml'], 'no-such-file.yaml'],
  ] as const)('is 2 for %j', async ([flags, message], { expect }) => {
    const { code, stdout, stderr } = await check(HEALTHY, ...flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stdout).not.toContain('All is well');
  });
});

it('exits 2 when one file is unreadable, and still reports on the rest', async () => {
  const folder = await folderWith({ 'good.json': list(FAILING), 'bad.yaml': 'kind: [' });
  const { code, stdout, stderr } = await runCli(['check', '--from', folder, '-o', 'sarif']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('bad.yaml')]);
  const notification = { level: 'error', message: { text: expect.stringContaining('bad.yaml') } };
  expect(JSON.parse(stdout)).toMatchObject({
    runs: [
      {
        invocations: [{ executionSuccessful: false, toolExecutionNotifications: [notification] }],
        results: Array.from({ length: 5 }, () => ({ ruleId: 'degraded', level: 'error' })),
      },
    ],
  });
});

describe('with --desired', () => {
  const settings = (data: Record<string, string>) => make('v1', 'ConfigMap', 'shop/settings', { data });
  const DECLARED = `apiVersion: v1
kind: ConfigMap
metadata: { name: settings, namespace: shop }
data:
  colour: blue
  size: small
`;

  it('tells the drift of an object once, and places each field in its file', async () => {
    const cwd = await folderWith({
      'app.yaml': DECLARED,
      'live.json': list([settings({ colour: 'red', size: 'big' })]),
    });
    const run = (...flags: string[]) =>
      runCli(['check', '--from', 'live.json', '--desired', 'app.yaml', ...flags], { cwd });
    const [text, sarif] = await Promise.all([run(), run('-o', 'sarif')]);
    expect(text.code).toBe(1);
    expect(text.stdout).toMatch(/^warning {2}ConfigMap settings has drifted in data.colour and data.size\n/);
    expect(text.stdout).toMatch(/- .*"red".*"blue".*\n.*- .*"big".*"small"/);
    const at = (startLine: number) => ({
      locations: [{ physicalLocation: { artifactLocation: { uri: 'app.yaml' }, region: { startLine } } }],
    });
    expect(JSON.parse(sarif.stdout)).toMatchObject({ runs: [{ results: [at(5), at(6)] }] });
  });

  it('does not let -n hide the drift of a cluster-scoped object', async () => {
    const priority = (value: number) => make('scheduling.k8s.io/v1', 'PriorityClass', 'high', { value });
    const folder = await folderWith({ 'class.json': list([priority(100)]) });
    const { code, stdout } = await check([...HEALTHY, priority(5)], '-n', 'shop', '--desired', folder);
    expect([code, stdout]).toEqual([1, expect.stringContaining('PriorityClass high has value set to 5')]);
  });

  it('exits 2 for a declared object that the source can neither show nor prove absent', async () => {
    const folder = await folderWith({ 'app.yaml': DECLARED });
    const [unseen, absent] = await Promise.all([
      check(HEALTHY, '--desired', folder),
      check(HEALTHY, '--desired', folder, '--complete'),
    ]);
    expect([unseen.code, absent.code]).toEqual([2, 1]);
    expect(absent.stdout).toContain('ConfigMap settings does not exist');
  });
});

describe('--rule and --skip-rule', () => {
  it('keeps a crash out of a drift gate, in every format', async () => {
    const [text, json, sarif, kept] = await Promise.all([
      check(FAILING, '--rule', 'drift'),
      check(FAILING, '--rule', 'drift', '-o', 'json'),
      check(FAILING, '--rule', 'drift', '-o', 'sarif'),
      check(FAILING, '--rule', 'drift', '--rule', 'degraded'),
    ]);
    expect(text).toMatchObject({ code: 0, stdout: 'No findings in 5 objects. Checked drift only.\n' });
    expect(JSON.parse(json.stdout)).toEqual({ findings: [] });
    expect(JSON.parse(sarif.stdout)).toMatchObject({ runs: [{ results: [] }] });
    expect(kept).toMatchObject({ code: 1, stdout: expect.stringContaining('keep crashing') });
  });

  it('exits 2 for a broken declaration only if drift is checked', async () => {
    const desired = ['--desired', await folderWith({ 'a.yaml': 'kind: [' })];
    const results = await Promise.all(
      ['--rule', '--skip-rule'].map((flag) => check(HEALTHY, ...desired, flag, 'drift')),
    );
    expect(results.map(({ code }) => code)).toEqual([2, 0]);
  });

  it('refuses an unknown rule, and a choice of none', async () => {
    const [typo, none] = await Promise.all([
      check(HEALTHY, '--rule', 'drfit', '--skip-rule', 'drift'),
      check(HEALTHY, '--rule', 'drift', '--skip-rule', 'drift'),
    ]);
    expect(typo).toMatchObject({ code: 2, stderr: expect.stringMatching(/no such rule.*drift, /s) });
    expect(none).toMatchObject({ code: 2, stderr: expect.stringContaining('No rule is left') });
  });
});
