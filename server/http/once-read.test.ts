import { expect, it } from 'vitest';
import { configMap, coverage, until, watched } from '@/server/history/testing/watched';

const ID = 'id=core/ConfigMap/shop/a';
const JSON_QUESTIONS: [string, string][] = [
  ['search', 'q=web'],
  ['graph', ''],
  ['findings', ''],
  ['posture', ''],
  ['controllers', ''],
  ['namespaces', ''],
  ['who-can', 'verb=get&resource=pods'],
  ['permissions', 'id=rbac.authorization.k8s.io/User/_/ann'],
  ['object', ID],
  ['impact', ID],
  ['access', ID],
];
const QUESTIONS: typeof JSON_QUESTIONS = [...JSON_QUESTIONS, ['report', '']];

async function started() {
  const live = watched();
  await until(async () => (await live.respond('search', 'q=web')).status === 503);
  const answers = (questions: typeof QUESTIONS) =>
    Promise.all(
      questions.map(async ([route, query]) => [route, await (await live.respond(route, query)).json()] as const),
    );
  return { ...live, answers };
}

it('gives the cause, and no empty answer, while nothing has been read', async () => {
  const { emit, answers } = await started();
  for (const [route, answer] of await answers(QUESTIONS))
    expect(answer, route).toHaveProperty('error.code', 'not-ready');
  emit({ type: 'connection', connection: { status: 'failed', problem: { message: 'It refused.' } } });
  for (const [route, answer] of await answers(QUESTIONS)) {
    expect(answer, route).toEqual({ error: { code: 'cluster-unavailable', message: 'It refused.' } });
  }
});

it('says that an answer is incomplete until all is listed, and again once the cluster is lost', async () => {
  const { emit, upsert, respond, answers } = await started();
  const expectAll = async (incomplete: string | undefined) => {
    for (const [route, answer] of await answers(JSON_QUESTIONS)) {
      expect((answer as { incomplete?: string }).incomplete, route).toEqual(
        incomplete && expect.stringContaining(incomplete),
      );
    }
  };
  emit(coverage('syncing'));
  emit({ type: 'connection', connection: { status: 'connected' } });
  upsert(configMap('a', {}));
  await expectAll('still being listed');
  const report = await (await respond('report', 'format=markdown&namespace=other')).text();
  expect(report).toMatch(/still being listed.*No object has been seen in other/);
  expect((await respond('object', 'id=core/ConfigMap/shop/b')).status).toBe(503);

  emit(coverage('synced'));
  await expectAll(undefined);
  expect((await respond('object', 'id=core/ConfigMap/shop/b')).status).toBe(404);

  emit({ type: 'connection', connection: { status: 'failed', problem: { message: 'It refused.' } } });
  await expectAll('cannot be reached');
});
