import { expect, it, onTestFinished, vi } from 'vitest';
import { ExpiringMap } from './expiring-map';

it('ends the oldest when full, and any whose time passed while the machine slept', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const ended: string[] = [];
  const map = new ExpiringMap<string>(1000, 2, (value) => ended.push(value));
  for (const key of ['a', 'b', 'c']) map.add(key, key);
  expect([ended, map.get('a'), map.get('b'), vi.getTimerCount()]).toEqual([['a'], undefined, 'b', 2]);
  vi.setSystemTime(Date.now() + 1000);
  expect(map.get('b')).toBeUndefined();
  vi.runAllTimers();
  expect(ended).toEqual(['a', 'b', 'c']);
});
