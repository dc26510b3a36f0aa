import { describe, expect, it } from 'vitest';
import { QueryCache, type Db } from './cache';
import { query, Tracked } from './query';

const CELLS = Symbol('cells');

/** Numbers by key, in the group of the key's first letter. `runs` lists what has been computed. */
function sheet() {
  const db: Db = { cache: new QueryCache() };
  db.cache.advanceTo(0);
  const [cells, runs] = [new Map<string, number>(), [] as string[]];
  const get = (key: string) => (db.cache.graph.read(CELLS, key[0], key), cells.get(key) ?? 0);
  const set = (key: string, value: number) => {
    cells.set(key, value);
    db.cache.graph.invalidate(CELLS, key[0], key);
  };
  const counted = <T>(name: string, compute: (db: Db, key: string) => T) =>
    query((each: Db, key: string) => (runs.push(name), compute(each, key)));
  return { db, get, set, counted, ran: () => runs.splice(0) };
}

describe('a query', () => {
  it('forgets a value that nobody has asked for in minutes, unless a subscriber needs it', () => {
    const { db, get, counted, ran } = sheet();
    const cell = counted('cell', (_, key) => get(key));
    const subscriber = new Tracked();
    subscriber.run(db, () => cell(db, 'a'));
    cell(db, 'b');
    ran();
    for (const minutes of [1, 2, 3]) db.cache.advanceTo(minutes * 60_000);
    expect([cell(db, 'a'), ran(), subscriber.isCurrent(db)]).toEqual([0, [], true]);
    expect([cell(db, 'b'), ran()]).toEqual([0, ['cell']]);
  });

  it('is computed again only when what it read has changed, and an equal result stops there', () => {
    const { db, get, set, counted, ran } = sheet();
    const sign = counted('sign', (_, key) => ({ isPositive: get(key) > 0 }));
    const label = counted('label', (each, key) => (sign(each, key).isPositive ? 'up' : 'down'));
    expect([label(db, 'a'), ran()]).toEqual(['down', ['label', 'sign']]);
    set('b', 1);
    expect([label(db, 'a'), ran()]).toEqual(['down', []]);
    set('a', -1);
    expect([label(db, 'a'), ran()]).toEqual(['down', ['sign']]);
    set('a', 1);
    expect([label(db, 'a'), ran()]).toEqual(['up', ['sign', 'label']]);
  });

  it('that reads very much depends on whole groups, and still on no others', () => {
    const { db, get, set, counted, ran } = sheet();
    const sum = counted('sum', () => Array.from({ length: 1000 }, (_, at) => get(`a${at}`)).reduce((a, b) => a + b));
    sum(db, '');
    set('b1', 1);
    expect([sum(db, ''), ran()]).toEqual([0, ['sum']]);
    set('a999', 2);
    expect(sum(db, '')).toBe(2);
  });

  it('waits for the time that it asked about, and follows a clock that is set back', () => {
    const { db, counted, ran } = sheet();
    const isDue = counted('due', ({ cache }) => cache.reached(100));
    const at = (time: number) => (db.cache.advanceTo(time), [isDue(db, ''), ran().length, db.cache.graph.nextDeadline]);
    expect([at(1), at(99), at(100), at(500), at(50)]).toEqual([
      [false, 1, 100],
      [false, 0, 100],
      [true, 1, Infinity],
      [true, 0, Infinity],
      [false, 1, 100],
    ]);
  });

  it('keeps a value for each variant, and is computed again after it threw', () => {
    const { db, get, set } = sheet();
    const named = query(({ variant }: Db) => {
      if (get('a') === 1) throw new Error('odd');
      return variant ? 'variant' : 'plain';
    });
    expect([named(db), named({ ...db, variant: {} })]).toEqual(['plain', 'variant']);
    set('a', 1);
    expect(() => named(db)).toThrow('odd');
    set('a', 2);
    expect(named(db)).toBe('plain');
  });
});

it('tells a subscriber whether its result still holds', () => {
  const { db, get, set } = sheet();
  const [isBig, view] = [query((_: Db, key: string) => get(key) > 10), new Tracked()];
  view.run(db, () => isBig(db, 'a'));
  set('a', 5);
  expect(view.isCurrent(db)).toBe(true);
  set('a', 50);
  expect(view.isCurrent(db)).toBe(false);
});
