import { describe, expect, it } from 'vitest';
import { slugOf } from './format';
import { parseAuthored } from './parse';

const FRONT = '---\nversion: 1\ntitle: T\n---\n';
/** Its first line is line 7 of the file. */
const settings = (yaml: string): string => `${FRONT}## Step\n\`\`\`yaml driftmap\n${yaml}\n\`\`\`\n`;

function textOf(markdown: string) {
  const parsed = parseAuthored(`${FRONT}## Step\n${markdown}`);
  return 'authored' in parsed ? parsed.authored.steps[0]?.text : parsed;
}

describe('a bad file', () => {
  it.each([
    ['', 1, 'must start with front matter'],
    ['---\nversion: 1\n## Step', 1, 'never closed'],
    ['---\ntitle: T\n---\n## Step', 2, 'version must be given as "version: 1"'],
    ['\n\n---\ntitle: T\nversion: 2\nnovelty: x\n---\n', 5, 'version 2 needs a newer Driftmap'],
    ['---\nversion: 1\n---\n## Step', 2, 'title is required'],
    ['---\nversion: 1\ntitle: Orders: a tour\n---\n## Step', 3, 'put a value in quotes'],
    ['---\nversion: 1\ntitle: T\nauthor: me\n---\n## Step', 4, 'author is not a setting'],
    [`${FRONT}Only text.`, 4, 'there are no steps'],
    [`${FRONT}## Step\n\n##Next`, 7, 'a space after ##'],
    [`${FRONT}\n##\n`, 6, 'no title'],
    [FRONT + '## Step\n'.repeat(101), 105, 'at most 100 steps'],
    [settings('lens: ownership\nshwo: Pod/a'), 8, 'shwo is not a setting'],
    [settings('show:\n  - Pod/a\n  - web'), 9, 'show[1] must look like Deployment/web'],
    [settings('show:\n  kind: Pod\n  label: { a: b }'), 9, 'show[0].label is not a setting'],
    [settings('show:\n  - Pod/a\n  - name: a'), 9, 'show[1].kind is required'],
    [settings('show:\n  - kind: Pod\n    labels: app=web'), 9, 'show[0].labels must be a mapping'],
    [settings('show: Pod/a\nshow: Pod/b'), 8, 'given twice'],
    [settings('show:Pod/a'), 7, 'a space after the colon'],
    [settings('map: *web'), 7, 'names no anchor'],
    [settings('limit: many'), 7, 'from 10 to 300'],
    [settings('map: namespace'), 5, 'needs a namespace'],
    [`${settings('key: a')}## Next\n\`\`\`driftmap\nkey: a\n\`\`\``, 9, 'the same key'],
    [`${settings('key: a')}\`\`\`driftmap\n\`\`\``, 9, 'settings already'],
    [`${FRONT}## Step\n\`\`\`yaml\nshow: Pod/a\n\`\`\``, 6, 'open them with ```yaml driftmap'],
    [`${FRONT}## Step\n\`\`\`sh\nls\n\n## Next`, 6, 'never closed'],
    [`${FRONT}## Step\n\`\`\`sh\nls\n\n## Next\n\`\`\`yaml driftmap\nkey: a\n\`\`\``, 6, 'never closed'],
    [`${FRONT}## Step\n- item\n  \`\`\`yaml driftmap\n  key: a\n  \`\`\``, 7, 'inside a list'],
    [`${FRONT}## Step\n\n| a | b |\n| - | - |\n`, 7, 'table'],
  ])('%j is refused at line %i: %s', (text, line, words) => {
    expect(parseAuthored(text)).toEqual({ faults: [{ line, message: expect.stringContaining(words) }] });
  });
});

describe('text', () => {
  it('keeps HTML as text, and no tag hides the steps after it', () => {
    const parsed = parseAuthored(`${FRONT}## One\n<script>alert(1)\n## Two\n<img src=x onerror=alert(1)>`);
    expect(parsed).toMatchObject({
      authored: {
        steps: [
          { text: [{ paragraph: ['<script>alert(1)'] }] },
          { text: [{ paragraph: ['<img src=x onerror=alert(1)>'] }] },
        ],
      },
    });
  });

  it.each([
    'javascript:alert(1)',
    'JAVA&#x53;CRIPT:alert(1)',
    'data:text/html,x',
    'file:///notes',
    '//example.com',
    '/\\example.com',
    '</&#9;/example.com>',
    '/.//example.com',
    '../runbook.md',
  ])('makes no link to %s', (address) => {
    for (const markdown of [`[a](${address})`, `![a](${address})`, `[a][b]\n\n[b]: ${address}`]) {
      expect(textOf(markdown)).toEqual([{ paragraph: [expect.stringMatching(/^a \(/)] }]);
    }
  });

  it('makes an image a link, which loads nothing', () => {
    expect(textOf('![plan](https://example.com/a.png)')).toEqual([
      { paragraph: [{ link: 'https://example.com/a.png', label: 'plan' }] },
    ]);
  });

  it('loses no words of what the model has no shape for', () => {
    expect(textOf('### Part\n> Wrapped\n> line\n\n3. **Run `ls`**\n4. Wait\n\n- a\n  - b')).toEqual([
      { paragraph: [{ strong: 'Part' }] },
      { paragraph: ['Wrapped line'] },
      { paragraph: ['3. ', { strong: 'Run ' }, { code: 'ls' }] },
      { paragraph: ['4. ', 'Wait'] },
      { list: [['a'], ['b']] },
    ]);
  });

  it('reads pasted no-break spaces and trailing spaces as a clean file', () => {
    const clean = `${settings('show:\n  - Pod/a')}\`\`\`sh\nkubectl get \\\n  pods\n\`\`\`\n`;
    expect(parseAuthored(clean)).toHaveProperty('authored');
    expect(parseAuthored(clean.replaceAll(' ', '\u00a0').replaceAll('\n', ' \n'))).toEqual(parseAuthored(clean));
  });

  it('takes an opening heading for the title', () => {
    expect(parseAuthored('---\nversion: 1\n---\n# Orders\n## Step')).toMatchObject({
      authored: { title: 'Orders', steps: [{ title: 'Step' }] },
    });
  });
});

it('gives a title one slug, however its accents are encoded', () => {
  expect(slugOf('Café crème'.normalize('NFD'))).toBe('café-crème');
});
