import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { loadConfig } from './load-config';

const folder = await mkdtemp(join(tmpdir(), 'driftmap-config-'));
afterAll(() => rm(folder, { recursive: true }));
const file = join(folder, 'driftmap.yaml');

async function load(content: string | Buffer) {
  await writeFile(file, content);
  return loadConfig(file);
}

const GOOD = `kinds:
  example.com/Database:
    category: storage
    references:
      - field: spec.users[].login
        to: core/Secret
`;
const AT = 'kinds["example.com/Database"]';

it.each([
  ['plain', GOOD],
  ['with a BOM and CRLF', `\uFEFF${GOOD.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le')],
  ['between document markers', `---\n${GOOD}---\n`],
])('reads a file saved %s', async (_name, content) => {
  expect((await load(content)).kinds).toMatchObject({
    'example.com/Database': {
      category: 'storage',
      references: [{ field: ['spec', 'users', 'login'], to: 'core/Secret', type: 'uses', optional: false }],
    },
  });
});

it.each(['', '# nothing yet\n', 'kinds:\n'])('takes %j for no settings', async (content) => {
  expect((await load(content)).kinds).toEqual({});
});

it.each([
  ['category: storage', 'category: databases', `3: ${AT}.category must be one of workloads, networking`],
  ['category:', 'catgory:', `3: ${AT}.catgory is not a setting`],
  ['category: storage', 'namespaced: maybe', `3: ${AT}.namespaced must be true or false`],
  ['example.com/Database', 'Database', '2: kinds.Database must be group/Kind'],
  ['core/Secret', 'v1/Secret', `6: ${AT}.references[0].to must be group/Kind with no version`],
  ['users[]', 'users[0]', `5: ${AT}.references[0].field must be a field path`],
  ['to: core/Secret', 'optional: true', `5: ${AT}.references[0].to is required`],
  ['field: spec.users[].login', 'type: uses', `5: ${AT}.references[0] must have either "field" or "selector"`],
  ['core/Secret', 'core/Secret\n        type: owns', `7: ${AT}.references[0].type must be one of routes`],
  ['- field', '  field', `4: ${AT}.references must be a list`],
  ['category: storage', 'category: storage\n    category: security', '4: this key is given twice'],
  ['core/Secret', 'core/Secret\n---\nkinds: {}', '8: a second document starts here'],
  ['    references:', '   references:', '4: '],
])('names the line when %j becomes %j', async (right, wrong, message) => {
  await expect(load(GOOD.replace(right, wrong))).rejects.toThrow(`${file}:${message}`);
});

it('names every fault at once, in order', async () => {
  await expect(load(GOOD.replace('storage', 'x').replace('core/', ''))).rejects.toThrow(/yaml:3: .*\n.*yaml:6: /);
});

it('refuses a named file that is not there', async () => {
  await expect(loadConfig(join(folder, 'absent.yaml'))).rejects.toThrow('there is no such file');
});
