import { expect, it } from 'vitest';
import { QueryCache, type Db } from './cache';
import { EagerTable } from './eager-table';

class Lengths extends EagerTable<Db, number, string> {
  readonly ownInputs = new Set<symbol>();
  failing?: string;
  all = () => Object.fromEntries(this.values);
  notice = (key: string) => this.mark([key]);
  protected keys = () => ['a', 'bb', 'ccc'];
  protected onChange = () => undefined;
  protected compute(_: Db, key: string) {
    if (key === this.failing) throw new Error('no length');
    return key.length;
  }
}

it('computes a key again that threw during a pass over all of them', () => {
  const db = { cache: new QueryCache() };
  const table = new Lengths(db.cache.graph);
  table.failing = 'bb';
  expect(() => table.drain(db)).toThrow('no length');
  table.failing = undefined;
  expect(table.drain(db)).toBe(true);
  expect(table.all()).toEqual({ a: 1, bb: 2, ccc: 3 });
});
