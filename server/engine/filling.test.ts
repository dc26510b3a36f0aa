import { performance } from 'node:perf_hooks';
import { expect, test } from 'vitest';
import { Filling } from './filling';

test('a list that other work has slowed down still counts as filling, until the thread has time', () => {
  const filling = new Filling();
  let usage = performance.eventLoopUtilization();
  const after = (objects: number, activeMs: number) => {
    usage = { idle: usage.idle + 1000 - activeMs, active: usage.active + activeMs, utilization: 0 };
    return filling.look(objects, usage);
  };
  expect([after(200, 990), after(5000, 990), after(5100, 990), after(5100, 100), after(5200, 990)]).toEqual([
    false,
    true,
    true,
    false,
    false,
  ]);
});

test('a list that never ends does not hold drift back for good on a busy thread', () => {
  const filling = new Filling();
  let usage = performance.eventLoopUtilization();
  const looks = Array.from({ length: 60 }, (_, second) => {
    usage = { ...usage, active: usage.active + 1000 };
    return filling.look(5000 + 500 * second, usage);
  });
  expect(looks).toEqual(looks.map((_, second) => second < 30));
});
