import { basename } from 'node:path';
import { Command } from 'commander';
import manifest from '@/package.json' with { type: 'json' };
import { permissionsCommand, whoCanCommand } from './access-commands';
import { baselineCommand } from './baseline-command';
import { canReachCommand } from './can-reach-command';
import { changesCommand } from './changes-command';
import { checkCommand } from './check-command';
import { completionCommand } from './completion';
import { withDashboard } from './dashboard-command';
import { diffCommand } from './diff-command';
import { withEnvironment } from './environment';
import { explainCommand } from './explain-command';
import { graphCommand } from './graph-command';
import { historyCommand } from './history-command';
import { impactCommand } from './impact-command';
import { mcpCommand } from './mcp-command';
import { previewCommand } from './preview-command';
import { recordCommand } from './record-command';
import { reportCommand } from './report-command';
import { checkHistoryUrl } from './storage-options';
import { treeCommand } from './tree-command';

const MOST_WANTED: [string, string][] = [
  ['', 'open the dashboard on the current context'],
  ['check -n shop', 'what is wrong, and which change did it'],
  ['explain deploy/web', 'why one object is unhealthy'],
  ['changes --since 2h', 'what was changed, and by whom'],
  ['preview -f k8s/', 'what applying these would break'],
];

function examples(name: string): string {
  const width = Math.max(...MOST_WANTED.map(([words]) => words.length));
  const lines = MOST_WANTED.map(([words, purpose]) => `  ${name} ${words.padEnd(width)}  ${purpose}`);
  return ['Start with one of these. With --demo, none needs a cluster.', ...lines, ''].join('\n');
}

export function createProgram(): Command {
  const name = basename(process.argv[1] ?? '').startsWith('kubectl-') ? 'kubectl driftmap' : 'driftmap';
  const program = new Command(name)
    .addHelpText('before', examples(name))
    .description(`${manifest.description}\nWithout a command, it serves the dashboard.`)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride();
  for (const command of [
    checkCommand(),
    explainCommand(),
    changesCommand(),
    previewCommand(),
    impactCommand(),
    diffCommand(),
    canReachCommand(),
    baselineCommand(),
    historyCommand(),
    treeCommand(),
    whoCanCommand(),
    permissionsCommand(),
    graphCommand(),
    reportCommand(),
    recordCommand(),
    mcpCommand(),
    completionCommand(),
  ])
    program.addCommand(command.exitOverride());
  // `driftmap --context prod graph` must not quietly read the current context instead.
  program.hook('preSubcommand', (_, command) => {
    for (const [name, value] of Object.entries(program.opts())) {
      if (program.getOptionValueSource(name) !== 'cli') continue;
      for (const each of [command, ...command.commands]) each.setOptionValueWithSource(name, value, 'cli');
    }
  });
  return withEnvironment(withDashboard(program)).hook('preAction', (_, command) => checkHistoryUrl(command.opts()));
}
