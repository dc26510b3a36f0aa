import { expect, it } from 'vitest';
import { describeGaps, endsOf } from './times';

const at = (day: number, hour: number) => new Date(2026, 0, day, hour).getTime();

it('tells gaps that follow each other in one sentence', () => {
  const stopped = { from: at(5, 9), to: at(5, 10), reason: 'stopped' } as const;
  expect(describeGaps([])).toBeUndefined();
  expect(describeGaps([stopped])).toBe('Not watched from Jan 5, 09:00:00 to 10:00:00: Driftmap was not running.');
  expect(describeGaps([stopped, { ...stopped, from: at(5, 18), to: at(6, 8) }])).toBe(
    'Not watched 2 times from Jan 5, 09:00:00 to Jan 6, 08:00:00: Driftmap was not running.',
  );
  const unlisted = { from: at(5, 9), reason: 'unlisted' as const, kinds: ['core/Secret'] };
  expect(describeGaps([unlisted])).toBe('Not watched since Jan 5, 09:00:00: Secret could not be listed.');
  expect(describeGaps([{ ...unlisted, except: ['shop'] }])).toContain(': history was kept only for shop.');
  expect(describeGaps([stopped, { from: at(5, 18), reason: 'unwritten' }])).toBe(
    'Not watched 2 times since Jan 5, 09:00:00: Driftmap was not running, or history could not be written.',
  );
});

it.each([
  [undefined, undefined, { from: 100 }],
  [50, 150, { from: 100, to: 150 }],
  [150, 900, { from: 150 }],
  [10, 50, { from: 10, to: 50 }],
  [undefined, 50, { from: 50, to: 50 }],
  [300, 400, { from: 300, to: 400 }],
])('compares the range from %s to %s as %o, when 100 to 200 is kept', (from, to, ends) => {
  expect(endsOf({ from: 100, to: 200 }, from, to)).toEqual(ends);
});
