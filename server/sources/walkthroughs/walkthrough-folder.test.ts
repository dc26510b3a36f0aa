import { mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseAuthored } from '@/lib/learn/authored/parse';
import { folderWith } from '@/server/sources/files/testing/folder';
import { WalkthroughFeed } from './walkthrough-feed';
import { WalkthroughFolder } from './walkthrough-folder';

const file = (title: string): string => `---\nversion: 1\ntitle: ${title}\n---\n## Café\nText.\n`;
const titlesIn = ({ contents }: WalkthroughFolder): string[] => contents.walkthroughs.map(({ title }) => title);

async function read(files: Parameters<typeof folderWith>[0]): Promise<{ path: string; folder: WalkthroughFolder }> {
  const path = await folderWith(files);
  const folder = new WalkthroughFolder(path);
  await folder.refresh();
  return { path, folder };
}

it('reads a file of version 1 as it always has', async () => {
  const text = await readFile(new URL('fixtures/version-1.md', import.meta.url), 'utf8');
  const [namespace, neighbours] = ['shop', { title: 'Its neighbours', text: [] }];
  const welcome = ['Welcome. This takes ', { strong: 'five minutes' }, ', and you need no access of '];
  const runbook = { link: 'https://example.com/runbook', label: 'runbook' };
  const drift = { link: '/drift', label: 'what has drifted' };
  expect(parseAuthored(text)).toEqual({
    authored: {
      title: 'How an order is placed',
      summary: 'From the browser to the database, in four steps.',
      steps: [
        {
          key: 'introduction',
          title: 'Introduction',
          namespace,
          text: [{ paragraph: [...welcome, { emphasis: 'your own' }, '.'] }],
        },
        {
          key: 'the-front-door',
          title: 'The front door',
          namespace,
          show: [{ kind: 'Ingress', name: 'storefront' }],
          lens: 'networking',
          text: [
            { paragraph: ['Requests arrive at ', { code: 'storefront' }, '. See the ', runbook, ' or ', drift, '.'] },
          ],
        },
        {
          key: 'pods',
          title: 'The pods that answer',
          namespace,
          show: [
            { kind: 'Pod', labels: { app: 'web', version: '1.10' } },
            { kind: 'core/Node', namespace: null, name: 'node-1' },
          ],
          map: { kind: 'deploy', name: 'web' },
          limit: 60,
          text: [
            { list: [['They keep no state.'], ['Any may be deleted.']] },
            { command: 'kubectl -n shop get pods -l app=web' },
          ],
        },
        { ...neighbours, key: 'its-neighbours', namespace: 'billing', map: 'namespace' },
        { ...neighbours, key: 'its-neighbours-2', namespace, map: 'cluster' },
      ],
    },
  });
});

it("reads the manual's example", async () => {
  const manual = await readFile(new URL('../../../docs/writing-walkthroughs.md', import.meta.url), 'utf8');
  const { folder } = await read({ 'orders.md': /^````markdown\n([^]*?)^````$/m.exec(manual)![1]! });
  expect(folder.contents).toMatchObject({ walkthroughs: [{ id: 'team:orders' }], errors: [] });
});

it('reads a file the same however it was saved', async () => {
  const text = file('Über');
  const { folder } = await read({
    'bom.md': `\ufeff${text}`,
    'crlf.md': text.replaceAll('\n', '\r\n'),
    'latin.md': Buffer.from(text, 'latin1'),
    'utf16.MD': Buffer.from(`\ufeff${text}`, 'utf16le'),
  });
  const titles = folder.contents.walkthroughs.map(({ title, steps }) => `${title} ${steps[0]?.title}`);
  expect(titles).toEqual(Array(4).fill('Über Café'));
});

it('names each bad file, reads the others, and leaves alone what is no walkthrough', async () => {
  const { path, folder } = await read({
    'bad.md': `${file('Bad')}\`\`\`yaml driftmap\nlens: wide\n\`\`\`\n`,
    'deep.md': file('Deep') + '>'.repeat(9000),
    'folder.md/inner.md': file('Inner'),
    'good.md': file('Good'),
    'huge.md': file('Huge').padEnd(70_000, 'x'),
    'README.md': 'About this folder',
    '.good.md.swp': '',
    'notes.txt': '',
  });
  await symlink('nowhere', join(path, 'link.md'));
  await folder.refresh();
  expect(titlesIn(folder)).toEqual(['Good']);
  expect(folder.contents.errors).toEqual([
    { file: 'bad.md', line: 8, message: expect.stringMatching(/^lens must be one of relationships, /) },
    { file: 'deep.md', message: 'it cannot be parsed: it is nested too deeply' },
    { file: 'folder.md', message: 'it is not a file' },
    { file: 'huge.md', message: 'it is larger than the limit of 64 KiB' },
    { file: 'link.md', message: 'it cannot be read: it does not exist' },
  ]);
});

it('follows edits, and tells of a fault once', async () => {
  const { path, folder } = await read({ 'a.md': file('One'), 'bad.md': 'No front matter' });
  expect(await folder.refresh()).toBeUndefined();
  await writeFile(join(path, 'a.md'), file('Changed'));
  await writeFile(join(path, 'b.md'), file('New'));
  expect(await folder.refresh()).toEqual([]);
  expect(titlesIn(folder)).toEqual(['Changed', 'New']);
  await rm(join(path, 'a.md'));
  expect(await folder.refresh()).toEqual([]);
  expect(titlesIn(folder)).toEqual(['New']);
  await rm(path, { recursive: true });
  expect(await folder.refresh()).toEqual([
    { file: '--tours', message: 'the folder cannot be read: it does not exist' },
  ]);
  expect(await folder.refresh()).toBeUndefined();
});

it('follows a mounted ConfigMap, which is updated by swapping one link', async () => {
  const { path, folder } = await read({});
  const publish = async (version: string, title: string): Promise<void> => {
    await mkdir(join(path, version));
    await writeFile(join(path, version, 'tour.md'), file(title));
    await symlink(version, join(path, '..data_tmp'));
    await rename(join(path, '..data_tmp'), join(path, '..data'));
  };
  await publish('..2026_01', 'Old');
  await symlink('..data/tour.md', join(path, 'tour.md'));
  await folder.refresh();
  expect(titlesIn(folder)).toEqual(['Old']);
  await publish('..2026_02', 'New');
  await folder.refresh();
  expect(titlesIn(folder)).toEqual(['New']);
});

it('says when there are more files than it reads', async () => {
  const { folder } = await read(Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`${n}.md`, file('T')])));
  expect(folder.contents.walkthroughs).toHaveLength(200);
  expect(folder.contents.errors).toEqual([{ file: '--tours', message: 'only the first 200 of 201 files are read' }]);
});

it('refuses to start on what is not a folder', async () => {
  const path = join(await folderWith({ 'a.md': file('One') }), 'a.md');
  await expect(WalkthroughFeed.open(path)).rejects.toThrow(`The folder ${path} cannot be read: it is not a folder.`);
});
