// What a real cluster cannot show here: thousands of namespaces, another authorizer, and minutes passing.
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { KubeObject } from '@/lib/k8s/identity';
import { POD, SECRET } from '@/lib/k8s/kind-keys';
import { EVERYTHING, POD_LOG, type Scope } from '@/lib/k8s/scope';
import { Engine } from '@/server/engine/engine';
import { manualSource } from '@/server/engine/testing/manual-source';
import { ManualClock } from '@/server/sources/cluster/testing/manual-clock';
import type { Answer, Question } from './reviews';
import { LAPSE_MS, RENEW_MS, RETRY_MS, type Admission } from './rights';
import { IDLE_MS, SETTLE_MS, Viewers } from './viewers';

const RBAC = 'rbac.authorization.k8s.io';
const NO: Answer = { allowed: false };
const YES: Answer = { allowed: true };
const isNamed = ({ resource }: Question) => resource !== '*';

function setUp({ namespaces = 3, kinds = 0 } = {}) {
  const { source, emit } = manualSource();
  const engine = new Engine(source).start();
  const put = (object: KubeObject) => emit({ type: 'upsert', object });
  const serve = (kind: string, plural: string, namespaced = true) =>
    emit({
      type: 'coverage',
      coverage: { kind, namespace: null, status: 'synced', resource: { version: 'v1', plural, namespaced } },
    });
  for (const kind of ['Pod', 'Secret', 'ConfigMap']) serve(`core/${kind}`, `${kind.toLowerCase()}s`);
  serve('core/Node', 'nodes', false);
  for (const kind of ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding']) {
    serve(`${RBAC}/${kind}`, `${kind.toLowerCase()}s`, !kind.startsWith('Cluster'));
  }
  for (let n = 0; n < kinds; n++) serve(`g${n % 50}.test/K${n}`, `k${n}s`);
  for (let n = 0; n < namespaces; n++) put({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: `n${n}` } });

  const clock = new ManualClock();
  const cluster = {
    asked: [] as Question[],
    running: 0,
    mostRunning: 0,
    decide: (() => NO) as (question: Question, user: string) => Answer | Promise<Answer>,
  };
  const viewers = new Viewers(
    engine,
    async ({ user }, question) => {
      cluster.asked.push(question);
      cluster.mostRunning = Math.max(cluster.mostRunning, ++cluster.running);
      try {
        return await cluster.decide(question, user);
      } finally {
        cluster.running--;
      }
    },
    undefined,
    clock,
  );
  onTestFinished(() => viewers.close());
  const standing = (user = 'ann', left = new AbortController().signal) => viewers.visit({ user, groups: [] }, left);
  const admitted = async (user?: string, left?: AbortSignal) => (await standing(user, left)) as Admission;
  /** Answers come at once, so all that follows from them has happened by the next turn of the event loop. */
  const pass = async (milliseconds: number) => {
    await setImmediate();
    cluster.asked = [];
    clock.advance(milliseconds);
    await setImmediate();
  };
  const bind = (namespace: string, user = 'ann') =>
    put({
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { namespace, name: user },
      roleRef: { kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'User', name: user }],
    });
  return { engine, cluster, put, bind, standing, admitted, pass };
}

const seen = (scope: Scope, kind = POD) => scope.namespaces?.filter((name) => scope.allows(kind, name));

describe('with 500 kinds and 2,000 namespaces', () => {
  const LARGE = { namespaces: 2000, kinds: 500 };

  it('knows an administrator by three questions', async () => {
    const { cluster, admitted } = setUp(LARGE);
    cluster.decide = () => YES;
    expect((await admitted()).scope).toBe(EVERYTHING);
    expect(cluster.asked).toHaveLength(3);
  });

  it('asks in full only where a binding names the viewer, and renews little', async () => {
    const { cluster, bind, admitted, pass } = setUp(LARGE);
    for (const name of ['n7', 'n1999', 'n8']) bind(name);
    // The binding in n8 gives nothing, and another authorizer allows n1500.
    const isAllowed = (question: Question) => ['n7', 'n1999', 'n1500'].includes(question.namespace ?? '');
    cluster.decide = (question) => ({ allowed: isAllowed(question) && isNamed(question) && question.group === '' });
    await admitted();
    await setImmediate();
    expect(seen((await admitted()).scope)).toEqual(['n1500', 'n1999', 'n7']);
    expect(cluster.asked.length).toBeLessThan(5000);
    expect(cluster.mostRunning).toBeLessThanOrEqual(8);
    await pass(RENEW_MS);
    expect(cluster.asked.length).toBeLessThan(150);
    expect(cluster.asked.filter((question) => isAllowed(question) && question.resource === 'secrets')).toHaveLength(3);
  });

  it('renews thousands of grants by one for each binding, and finds a withdrawal that no watch told of', async () => {
    const { cluster, bind, admitted, pass } = setUp(LARGE);
    const names = new Set(Array.from({ length: 600 }, (_, n) => `n${n}`));
    for (const name of names) bind(name);
    cluster.decide = (question) => {
      const { namespace = '', group } = question;
      return names.has(namespace) && isNamed(question) && group === '' ? { allowed: true, binding: namespace } : NO;
    };
    await admitted();
    await setImmediate();
    expect(seen((await admitted()).scope, SECRET)).toHaveLength(600);
    names.delete('n599');
    await pass(RENEW_MS);
    expect(cluster.asked.length).toBeLessThan(1100);
    expect((await admitted()).scope.namespaces).toEqual([...names].sort());
  });
});

it('lets no wildcard stand for Secrets, logs, or a cluster-scoped kind in a namespace', async () => {
  const { cluster, admitted } = setUp();
  cluster.decide = ({ namespace, resource, verb }) => ({
    allowed: namespace === 'n1' && resource !== 'secrets' && verb === 'list',
  });
  const { scope } = await admitted();
  const kinds = [POD, 'any.test/Thing', SECRET, POD_LOG, 'core/Node'];
  expect(kinds.map((kind) => scope.allows(kind, 'n1'))).toEqual([true, true, false, false, false]);
  expect([scope.allows(POD, null), scope.allows(POD, 'n2')]).toEqual([false, false]);
});

it('shares one survey among requests, and one key among viewers with equal rights', async () => {
  const { cluster, admitted } = setUp();
  cluster.decide = ({ namespace }, user) => ({ allowed: namespace === (user === 'cy' ? 'n2' : 'n1') });
  const [ann] = await Promise.all([admitted(), admitted(), admitted()]);
  expect(new Set(cluster.asked.map((question) => JSON.stringify(question))).size).toBe(cluster.asked.length);
  expect((await admitted('ben')).scope.key).toBe(ann.scope.key);
  expect((await admitted('cy')).scope.key).not.toBe(ann.scope.key);
});

it('asks again when a role of the viewer changes, and not for the bindings of others', async () => {
  const { cluster, put, bind, admitted, pass } = setUp();
  bind('n1');
  bind('n2', 'ben');
  cluster.decide = ({ namespace }) => ({ allowed: namespace === 'n1' });
  const { outdated } = await admitted();
  cluster.decide = () => NO;
  bind('n2', 'cy');
  await pass(SETTLE_MS);
  expect([cluster.asked, outdated.aborted]).toEqual([[], false]);
  put({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name: 'view' }, rules: [] });
  await pass(SETTLE_MS);
  expect(outdated.aborted).toBe(true);
});

it('keeps streams open while nothing changes, and notices a silent withdrawal at the next renewal', async () => {
  const { cluster, standing, admitted, pass } = setUp();
  cluster.decide = () => YES;
  const { outdated } = await admitted();
  for (let round = 0; round < 10; round++) await pass(RENEW_MS);
  expect(outdated.aborted).toBe(false);
  cluster.decide = () => NO;
  await pass(RENEW_MS);
  expect([outdated.aborted, await standing()]).toEqual([true, { refused: 'nothing-allowed' }]);
});

it.each([
  ['fails', () => Promise.reject(new Error('down')), RENEW_MS],
  ['hangs', undefined, LAPSE_MS],
])('denies within a minute when the cluster %s, and recovers', async (_, failure, within) => {
  const { cluster, standing, admitted, pass } = setUp();
  cluster.decide = () => YES;
  const { outdated } = await admitted();
  let answer: (given: Answer) => void = () => {};
  const late = new Promise<Answer>((resolve) => (answer = resolve));
  cluster.decide = failure ?? (() => late);
  await pass(RENEW_MS);
  await pass(within - RENEW_MS);
  expect(within).toBeLessThan(60_000);
  expect([outdated.aborted, await standing()]).toMatchObject([true, { refused: 'unanswered' }]);
  cluster.decide = () => YES;
  answer(YES);
  await pass(RETRY_MS);
  expect((await admitted()).scope).toBe(EVERYTHING);
});

it('stops asking about a viewer who has left, and frees what was kept for their scope', async () => {
  const { engine, cluster, admitted, pass } = setUp();
  cluster.decide = ({ namespace }) => ({ allowed: namespace === 'n1' });
  const stay = new AbortController();
  const { scope } = await admitted('ann', stay.signal);
  const { topology } = engine.read(scope);
  for (let time = 0; time <= IDLE_MS; time += RENEW_MS) await pass(RENEW_MS);
  expect(engine.read(scope).topology).toBe(topology);
  stay.abort();
  for (let time = 0; time <= IDLE_MS; time += RENEW_MS) await pass(RENEW_MS);
  expect(cluster.asked).toEqual([]);
  expect(engine.read(scope).topology).not.toBe(topology);
});
