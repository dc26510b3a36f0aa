import { expect, it } from 'vitest';
import { type Call, POD, refuse, status } from '../testing/fake-api';
import { Simulation } from '../testing/simulation';

const CORE = [
  POD,
  { group: 'apps', kind: 'Deployment' },
  ...['Service', 'Secret', 'ConfigMap'].map((kind) => ({ group: '', kind })),
];
const CUSTOM = Array.from({ length: 500 }, (_, index) => ({
  group: `a${index % 10}.example.com`,
  kind: `Custom${index}`,
}));
const ANSWER_MS = 1500;

const isCustom = ({ plural }: Call) => plural.startsWith('custom');

/** Every list is throttled twice, and then waits for a link that carries one answer at a time. */
function slowAndThrottled() {
  const sim = new Simulation([...CUSTOM, ...CORE]);
  const attempts = new Map<string, number>();
  /** The lists in the order in which they were answered. */
  const answered: Call[] = [];
  let freeAt = 0;
  sim.api.fault(
    ({ verb }) => verb === 'list',
    (call) => {
      const attempt = (attempts.get(call.plural) ?? 0) + 1;
      attempts.set(call.plural, attempt);
      if (attempt % 3 !== 0) {
        refuse(call, 429, { 'Retry-After': 2 });
        return;
      }
      freeAt = Math.max(freeAt, sim.clock.now()) + ANSWER_MS;
      sim.clock.after(freeAt - sim.clock.now(), () => {
        answered.push(call);
        sim.api.list(call);
      });
    },
  );
  return { sim, answered };
}

it('lets no 500 custom kinds starve the core kinds, behind a slow link and 429s', async () => {
  const { sim, answered } = slowAndThrottled();
  const isCoreSynced = () => CORE.every(({ group, kind }) => sim.statusOf(`${group || 'core'}/${kind}`) === 'synced');
  const customsAsked = () =>
    new Set(
      sim
        .callsTo('list')
        .filter(isCustom)
        .map(({ plural }) => plural),
    ).size;
  await sim.start();
  await sim.until(isCoreSynced);
  const meanwhile = sim.callsTo('list').filter((call) => isCustom(call) && call.at < sim.clock.now());
  expect(new Set(meanwhile.map(({ plural }) => plural)).size).toBeLessThanOrEqual(3);
  expect(answered.slice(0, CORE.length + 1).filter((call) => !isCustom(call))).toHaveLength(CORE.length);

  // By now a queue would have built up on the link, if custom kinds were let in faster than it carries them.
  await sim.until(() => answered.length >= 40);
  expect(customsAsked() - answered.filter(isCustom).length).toBeLessThanOrEqual(6);

  await sim.until(() => [...sim.api.watches].some(({ call }) => call.plural === 'pods'));
  const [asked, served] = [sim.api.calls.length, answered.length];
  const watch = [...sim.api.watches].find(({ call }) => call.plural === 'pods');
  watch?.call.response.end(`${JSON.stringify({ type: 'ERROR', object: status(410) })}\n`);
  const since = () => sim.api.calls.slice(asked).filter(({ verb }) => verb !== 'discover');
  await sim.until(() => since().some(({ verb, plural }) => verb === 'watch' && plural === 'pods'));
  // Hundreds still wait for their first turn, and the relist and the new watch wait for none of them.
  expect(customsAsked()).toBeLessThan(100);
  expect(since().findIndex(({ plural }) => plural === 'pods')).toBeLessThanOrEqual(2);
  expect(answered.slice(served).findIndex(({ plural }) => plural === 'pods')).toBeLessThanOrEqual(6);
  expect(sim.coverage.all().filter(({ status }) => status === 'unavailable')).toEqual([]);
});

/** Each answer takes a fixed time, however many are under way. */
function farAway(delayOf: (call: Call) => number) {
  const sim = new Simulation([...CUSTOM, ...CORE]);
  const open = new Set<Call>();
  const most = { peeks: 0, lists: 0 };
  sim.api.fault(
    (call) => call.verb === 'list' && isCustom(call),
    (call) => {
      open.add(call);
      const peeks = [...open].filter(({ query }) => query.get('limit') === '5').length;
      [most.peeks, most.lists] = [Math.max(most.peeks, peeks), Math.max(most.lists, open.size - peeks)];
      sim.clock.after(delayOf(call), () => {
        open.delete(call);
        sim.api.list(call);
      });
    },
  );
  return { sim, most };
}

it('reads many small kinds side by side while the answers are quick, but few large ones', async () => {
  const { sim, most } = farAway(() => 200);
  const large = CUSTOM.filter((_, index) => index % 25 === 0);
  for (const kind of large)
    for (let index = 0; index < 6; index++) sim.api.put(`${kind.kind.toLowerCase()}s`, `item-${index}`);
  await sim.start();
  await sim.until(() => CUSTOM.every(({ group, kind }) => sim.statusOf(`${group}/${kind}`) === 'synced'));
  expect(most.peeks).toBe(16);
  expect(most.lists).toBeLessThanOrEqual(4);
  expect(sim.callsTo('list').filter(isCustom)).toHaveLength(CUSTOM.length + large.length);
  expect(sim.objects.size).toBe(large.length * 6);
});
