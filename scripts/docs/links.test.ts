import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { packageRoot } from '@/server/platform/package-root';

const DOCS = readdirSync(join(packageRoot, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const PAGES = ['README.md', 'CONTRIBUTING.md', ...DOCS];

function proseOf(page: string): string {
  return readFileSync(join(packageRoot, page), 'utf8').replace(/^(`{3,})[^]*?^\1/gm, '');
}

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf(page: string): { file: string; anchor?: string }[] {
  return [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\(([^)]+)\)|\b(?:src|srcset|href)="([^"]+)"/g),
  ]
    .map(([, inMarkdown, inHtml]) => inMarkdown ?? inHtml ?? '')
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => target.split('#'))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));
}

it.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const dead = linksOf(page).filter(
    ({ file, anchor }) =>
      !existsSync(join(packageRoot, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(dead).toEqual([]);
});

it.each(PAGES)('%s names only source files that exist', (page) => {
  const paths = proseOf(page).match(
    /(?<=`)(app|bench|components|conformance|docs|e2e|lab|lib|scripts|server)\/[\w./-]+(?=`)/g,
  );
  expect((paths ?? []).filter((path) => !existsSync(join(packageRoot, path)))).toEqual([]);
});

it('lists every page in the README', () => {
  const listed = linksOf('README.md').map(({ file }) => file);
  expect(DOCS.filter((page) => !listed.includes(join(page)))).toEqual([]);
});
