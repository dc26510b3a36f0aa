import { expect, it, onTestFinished, vi } from 'vitest';
import { isJump, watchClockJumps } from './clock-jumps';

it.each([
  ['an idle half second', { wall: 500, monotonic: 500, cpu: 1 }, false],
  ['a small correction by NTP', { wall: 1300, monotonic: 500, cpu: 1 }, false],
  ['a blocked event loop', { wall: 20_000, monotonic: 20_000, cpu: 19_000 }, false],
  ['a blocked event loop on a loaded machine', { wall: 20_000, monotonic: 20_000, cpu: 3000 }, false],
  ['a suspended machine', { wall: 40_500, monotonic: 500, cpu: 500 }, true],
  ['a clock that is set back', { wall: -60_000, monotonic: 500, cpu: 1 }, true],
  ['SIGSTOP while idle', { wall: 5000, monotonic: 5000, cpu: 5 }, true],
  ['SIGSTOP while busy', { wall: 40_000, monotonic: 40_000, cpu: 900 }, true],
  ['a short SIGSTOP while busy', { wall: 6500, monotonic: 6500, cpu: 900, runnable: 501 }, true],
  ['a long wait for a CPU', { wall: 6500, monotonic: 6500, cpu: 100, runnable: 6400 }, false],
])('for %s %j, a jump is %s', (_, after, expected) => {
  expect(isJump({ wall: 0, monotonic: 0, cpu: 0, runnable: 1 }, after)).toBe(expected);
});

it('tells of a jump once, with the time before it, whether a check or the timer comes first', async () => {
  const start = Date.now();
  const now = vi.spyOn(Date, 'now').mockReturnValue(start);
  const told: number[] = [];
  const jumps = watchClockJumps((before) => told.push(before));
  onTestFinished(() => {
    jumps.stop();
    now.mockRestore();
  });
  now.mockReturnValue(start + 3_600_000);
  jumps.check();
  jumps.check();
  expect(told).toEqual([start]);
  now.mockReturnValue(start + 7_200_000);
  await expect.poll(() => told).toEqual([start, start + 3_600_000]);
});
