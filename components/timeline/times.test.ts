import { expect, it } from 'vitest';
import { describeGaps } from './times';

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
