import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { expect, it } from 'vitest';
import { createProgram } from '@/server/cli/program';
import { packageRoot } from '@/server/platform/package-root';
import { generatedLists, pageWith } from './generated-lists';
import { OPENAPI_PATH, type OpenApi } from './openapi';

const lists = generatedLists(JSON.parse(readFileSync(OPENAPI_PATH, 'utf8')) as OpenApi);

it.each(Object.entries(lists))('%s is up to date', async (page, list) => {
  const written = readFileSync(join(packageRoot, page), 'utf8').replaceAll('\r\n', '\n');
  expect(written, `${page} is out of date: run \`npm run docs\``).toBe(await pageWith(page, list));
});

it('leaves out no flag of any command', () => {
  const flagsOf = (command: Command): string[] => [
    ...command.options.flatMap(({ long, hidden }) => (hidden ? [] : (long ?? []))),
    ...command.commands.flatMap(flagsOf),
  ];
  const listed = lists['docs/cli.md']!.match(/--[\w-]+/g)!;
  expect(flagsOf(createProgram()).filter((flag) => !listed.includes(flag))).toEqual([]);
});
