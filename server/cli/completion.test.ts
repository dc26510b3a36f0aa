import { Command } from 'commander';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { packageRoot } from '@/server/platform/package-root';
import { folderWith } from '@/server/sources/files/testing/folder';
import { baselineCommand } from './baseline-command';
import { checkCommand } from './check-command';
import { complete, completionCommand } from './completion';
import { runCli } from './testing/run-cli';

const program = new Command().addCommand(checkCommand()).addCommand(baselineCommand()).addCommand(completionCommand());

it.each([
  ['c', 'check completion :4'],
  ['baseline ', 'save list delete :4'],
  ['baseline save --repl', '--replace :4'],
  ['completion ', 'bash zsh fish :4'],
  ['check -n check -o ', 'text json sarif :4'],
  ['check --output=j', 'json :4'],
  ['check --output = j', 'json :4'],
  ['check --output =', 'text json sarif :4'],
  ['check --skip-rule orp', 'orphan :4'],
  ['check --from ', ':0'],
  ['check --kubeconfig FILE --context p', 'prod :4'],
])('completes "%s"', async (line, expected) => {
  const file = join(await folderWith({ config: 'contexts: [{name: prod}, {name: dev}]' }), 'config');
  expect((await complete(program, line.replace('FILE', file).split(' '))).join(' ')).toBe(expected);
});

it.skipIf(process.platform === 'win32')('completes in bash', async () => {
  const script = `driftmap() { "$NODE" "$CLI" "$@"; }; eval "$(driftmap completion bash)"
    COMP_WORDS=(driftmap impact --as-); COMP_CWORD=2; _driftmap; echo "\${COMPREPLY[@]}"`;
  const env = { ...process.env, NODE: process.execPath, CLI: join(packageRoot, 'dist', 'cli.js') };
  expect((await promisify(execFile)('bash', ['-c', script], { env })).stdout).toBe('--as-group --as-uid\n');
});

it('begins the help with five examples', async () => {
  const [examples = ''] = (await runCli(['--help'])).stdout.split('Usage:');
  expect(examples.match(/^ {2}driftmap /gm)).toHaveLength(5);
});
