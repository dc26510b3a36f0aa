import { Command, CommanderError } from 'commander';
import { HttpError } from '@/lib/api/http-error';
import manifest from '@/package.json' with { type: 'json' };
import { log, logProblem, stackOf } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { permissionsCommand, whoCanCommand } from './access-commands';
import { baselineCommand } from './baseline-command';
import { canReachCommand } from './can-reach-command';
import { changesCommand } from './changes-command';
import { checkCommand } from './check-command';
import { withDashboard } from './dashboard-command';
import { diffCommand } from './diff-command';
import { withEnvironment } from './environment';
import { explainCommand } from './explain-command';
import { graphCommand } from './graph-command';
import { previewCommand } from './preview-command';
import { recordCommand } from './record-command';
import { reportCommand } from './report-command';
import { treeCommand } from './tree-command';

/** 1 is kept for `check` finding something, so every other failure is 2. */
const FAILED = 2;

function createProgram(): Command {
  const program = new Command('driftmap')
    .description(`${manifest.description}\nWithout a command, it serves the dashboard.`)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride();
  for (const command of [
    graphCommand(),
    checkCommand(),
    explainCommand(),
    changesCommand(),
    previewCommand(),
    diffCommand(),
    canReachCommand(),
    baselineCommand(),
    treeCommand(),
    whoCanCommand(),
    permissionsCommand(),
    reportCommand(),
    recordCommand(),
  ])
    program.addCommand(command.exitOverride());
  // `driftmap --context prod graph` must not quietly read the current context instead.
  program.hook('preSubcommand', (_, command) => {
    for (const [name, value] of Object.entries(program.opts())) {
      if (program.getOptionValueSource(name) !== 'cli') continue;
      for (const each of [command, ...command.commands]) each.setOptionValueWithSource(name, value, 'cli');
    }
  });
  return withEnvironment(withDashboard(program));
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : FAILED;
  if (error instanceof SourceError) logProblem('error', error.problem);
  else if (error instanceof HttpError) logProblem('error', error);
  else log(`error: ${stackOf(error)}`);
  return FAILED;
}

// Next swallows uncaught exceptions unless a handler comes before its own.
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has had enough.
  process.exit(error.code === 'EPIPE' ? process.exitCode : exitCodeFor(error));
});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
// Next leaves handles open. Exiting from the callback lets a pipe take all of the output first.
process.stdout.write('', () => process.exit());
