import { expect, it } from 'vitest';
import { Lag } from './lag';

/** Takes one batch a second, always with a backlog, and gives the last lag in seconds. */
function work(lag: Lag, from: number, to: number, isAll: boolean) {
  let lagMs: number | undefined;
  for (let second = from; second < to; second++) {
    lag.takeBatch(isAll, second * 1000);
    lag.takeEvent(true, second * 1000);
    lagMs = lag.takeEvent(true, (second + 1) * 1000)?.lagMs;
  }
  return lagMs && lagMs / 1000;
}

it('is behind after two seconds of backlog, and lags by one batch while the server holds nothing back', () => {
  const lag = new Lag();
  expect([work(lag, 0, 2, true), work(lag, 2, 60, true)]).toEqual([undefined, 1]);
  expect(lag.takeEvent(false, 60_000)).toBeUndefined();
});

it('counts on across a renewal while the server holds events back, and afresh after a long break', () => {
  const lag = new Lag();
  expect(work(lag, 0, 15, false)).toBe(15);
  work(lag, 15, 19, true);
  lag.open();
  expect(work(lag, 19, 30, false)).toBe(30);
  work(lag, 30, 60, true);
  expect(work(lag, 60, 65, false)).toBe(5);
});
