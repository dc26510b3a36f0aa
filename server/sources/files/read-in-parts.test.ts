import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { KindCatalog } from '@/lib/kinds/catalog';
import { BodyStore } from '@/lib/store/body-store';
import { splitFile } from '@/server/platform/text/split-file';
import { readInParts } from './read-in-parts';

const catalog = new KindCatalog();
const AWKWARD = '- not an item\n---\napiVersion: v1\nitems:\n- "],{ \\ → é\n{\n';
const item = (index: number) => ({
  apiVersion: 'v1',
  data: { text: AWKWARD },
  kind: 'ConfigMap',
  // One in twenty has a fault, whose line is compared too.
  metadata: { name: index % 20 === 7 ? index : `map-${index}`, namespace: 'shop', resourceVersion: `${index}` },
});
const items = (from = 0) => Array.from({ length: 40 }, (_, index) => item(from + index));
const list = (from = 0) => ({ apiVersion: 'v1', items: items(from), kind: 'List', metadata: { resourceVersion: '' } });
const typed = { ...list(), kind: 'ConfigMapList', items: items().map(({ apiVersion, kind, ...rest }) => rest) };
const yaml = (value: unknown) => stringify(value, { indentSeq: false, aliasDuplicateObjects: false });
const json = (value: unknown) => `${JSON.stringify(value, undefined, 4)}\n`;
const TITLE = 'logs for container app of pod shop/web ====';
const log = `==== START ${TITLE}\n${json(item(900))}no newline==== END ${TITLE}\n`;

const FILES: Record<string, string> = {
  'a YAML list': yaml(list()),
  'one with indented items': stringify(list()),
  'one whose kind, after the items, is theirs too': yaml(typed),
  'a bare sequence': yaml(items()),
  documents: `# all\n---\n${items().map(yaml).join('---\n')}`,
  'appended lists': yaml(list()) + yaml(list(100)) + json(list(200)),
  'appended objects': items().map(yaml).join(''),
  'a JSON list': json(list()),
  'one on one line': JSON.stringify(typed),
  'a JSON array': json(items()),
  'JSON lines': items()
    .map((each) => `${JSON.stringify(each)}\n`)
    .join(''),
  'a dump with logs': json(list()) + log + log + json(list(100)) + `==== START ${TITLE}\n${json(item(901))}`,
};
const SAVINGS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'CRLF with a byte order mark': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
};

function read(content: Buffer, partBytes: number) {
  const { manifests, problems } = readInParts(
    { path: 'dump', named: true, content },
    { catalog, bodies: new BodyStore(), partBytes },
  );
  return { objects: manifests.map(({ json }) => json()), problems };
}

describe('a file that is read in parts', () => {
  it.each(Object.entries(FILES))('gives the objects and lines of the whole: %s', (name, text) => {
    for (const save of Object.values(SAVINGS)) {
      const whole = read(save(text), Infinity);
      expect(whole.objects.length).toBeGreaterThanOrEqual(38);
      for (const size of [900, 1500, 4001]) expect(read(save(text), size)).toEqual(whole);
    }
    if (name.includes('logs')) return;
    expect(Math.max(...Array.from(splitFile(Buffer.from(text), 900), ({ bytes }) => bytes.length))).toBeLessThan(1800);
  });

  it('finds an anchor in an earlier part', () => {
    const data = { shared: 'value' };
    const text = stringify({ ...list(), items: items().map((each) => ({ ...each, data })) });
    expect(text).toContain('data: *');
    expect(read(Buffer.from(text), 900)).toEqual(read(Buffer.from(text), Infinity));
  });

  it('leaves an object with items whole', () => {
    const object = { apiVersion: 'a.example/v1', items: items(), kind: 'AccessList', metadata: { name: 'all' } };
    for (const text of [yaml(object), json(object)]) {
      expect(read(Buffer.from(text), 900).objects.map((each): unknown => JSON.parse(each))).toEqual([object]);
    }
  });

  it('says that a list is cut short, and keeps what came before', () => {
    const { objects, problems } = read(Buffer.from(json(list()).slice(0, -400)), 900);
    expect(objects.length).toBeGreaterThan(30);
    expect(problems.at(-1)?.message).toContain('cut short');
  });
});
