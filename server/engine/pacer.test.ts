import { expect, it } from 'vitest';
import { Pacer } from './pacer';

it('runs a job at once after a quiet spell, and rests it in a burst', () => {
  const pacer = new Pacer<string>();
  pacer.ask('map', 'soon', 0);
  expect(pacer.next(0)).toEqual({ job: 'map' });
  pacer.ran('map', 0, 100);
  expect(pacer.next(100)).toEqual({ at: Infinity });
  pacer.ask('map', 'soon', 110);
  expect(pacer.next(110)).toEqual({ at: 300 });
});

it('lets a job that only may have changed wait, until it is known to have', () => {
  const pacer = new Pacer<string>();
  pacer.ask('map', 'eventually', 0);
  pacer.ask('map', 'eventually', 1500);
  expect(pacer.next(1500)).toEqual({ at: 2000 });
  pacer.ask('map', 'soon', 1600);
  expect(pacer.next(1600)).toEqual({ job: 'map' });
});

it('leaves half of the thread free under any number of busy jobs, and starves none', () => {
  const pacer = new Pacer<number>();
  const costs = Array.from({ length: 50 }, (_, index) => (index === 0 ? 200 : 5));
  const runs = costs.map(() => 0);
  let [now, work] = [0, 0];
  while (now < 60_000) {
    for (const job of costs.keys()) pacer.ask(job, 'soon', now);
    const next = pacer.next(now);
    if ('at' in next) now = next.at;
    else {
      pacer.ran(next.job, now, (now += costs[next.job]!));
      work += costs[next.job]!;
      runs[next.job]!++;
    }
  }
  expect(work / now).toBeLessThan(0.5);
  expect(Math.min(...runs)).toBeGreaterThan(1);
});

it('keeps a changed job prompt among many that only may have changed, and still runs those', () => {
  const pacer = new Pacer<number>();
  const ranAt = Array.from({ length: 70 }, () => [0]);
  for (let now = 0; now < 120_000; now++) {
    // The jobs begin one after another, as viewers come.
    for (const job of ranAt.keys()) if (now >= job * 30) pacer.ask(job, job === 0 ? 'soon' : 'eventually', now);
    const next = pacer.next(now);
    if (!('job' in next)) continue;
    pacer.ran(next.job, now, (now += next.job === 0 ? 2 : 12));
    ranAt[next.job]!.push(now);
  }
  const waits = ranAt.map((times) => times.slice(1).map((at, index) => at - times[index]!));
  expect(Math.max(...waits[0]!)).toBeLessThan(200);
  expect(Math.max(...waits.flat())).toBeLessThan(12_000);
});
