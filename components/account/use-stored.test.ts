import { afterEach, expect, it, vi } from 'vitest';
import { readStored, store } from './use-stored';

afterEach(() => vi.unstubAllGlobals());

it('holds a text that the browser refuses, until it stores a newer one', () => {
  const items = new Map<string, string>();
  const setItem = vi.fn((key: string, text: string) => void items.set(key, text));
  vi.stubGlobal('localStorage', { getItem: (key: string) => items.get(key) ?? null, setItem });
  vi.stubGlobal('window', new EventTarget());

  setItem.mockImplementationOnce(() => {
    throw new Error('The quota is used up.');
  });
  store('progress', 'step 1');
  expect([readStored('progress'), items.size]).toEqual(['step 1', 0]);

  store('progress', 'step 2');
  expect([readStored('progress'), items.get('progress')]).toEqual(['step 2', 'step 2']);
});
