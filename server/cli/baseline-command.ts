import { Argument, Command, InvalidArgumentError } from 'commander';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { baselineNameSchema, NAME_RULE } from '@/lib/analysis/drift/baselines/name';
import { counted, formatTime } from '@/lib/k8s/text';
import { log, print } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { outputOption } from './output-option';
import { readOnce } from './read-once';
import { withSourceOptions } from './source-options';
import { withStorageOptions } from './storage-options';
import { usingBaselines, type BaselineOptions } from './using-baselines';

export function baselineCommand(): Command {
  const parent = new Command('baseline').description('name the present state, to see drift from it later');
  const command = (name: string, description: string): Command =>
    withStorageOptions(withSourceOptions(parent.command(name)))
      .description(description)
      .exitOverride();
  command('save', 'save the present state under a name')
    .addArgument(new Argument('<name>').argParser(parseName))
    .option('--replace', 'replace a baseline of that name')
    .action(save);
  command('list', "list the source's baselines, newest first")
    .addOption(outputOption(['text', 'json']))
    .action(list);
  command('delete', 'delete a baseline').argument('<name>').action(remove);
  return parent;
}

function parseName(text: string): string {
  if (baselineNameSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError(`A name is ${NAME_RULE}.`);
}

function save(name: string, options: BaselineOptions & { replace?: true }): Promise<void> {
  const { replace = false } = options;
  return usingBaselines(options, async (baselines, engine) => {
    const db = await readOnce(options, engine);
    if (db.counts.size === 0) {
      throw new SourceError({ message: 'No object could be seen, so no baseline was saved.' });
    }
    const saved = await baselines.save(name, engine, { replace });
    if (saved === undefined) {
      const fix = 'Choose another name, or give --replace.';
      throw new SourceError({ message: `There is a baseline called ${name} already.`, fix });
    }
    print(`Saved baseline ${name}: ${counted(saved.objects, 'object')}.`);
  });
}

async function list(options: BaselineOptions & { output: 'text' | 'json' }): Promise<void> {
  const baselines = await usingBaselines(options, (kept) => kept.list());
  if (options.output === 'json') print(JSON.stringify({ baselines }, undefined, 2));
  else if (baselines.length === 0) log('There is no baseline yet. Save one with "driftmap baseline save NAME".');
  else print(table(baselines));
}

function table(baselines: readonly BaselineInfo[]): string {
  const width = Math.max(...baselines.map(({ name }) => name.length));
  return baselines
    .map(({ name, at, objects }) => `${name.padEnd(width)}  ${formatTime(at) ?? ''}  ${counted(objects, 'object')}`)
    .join('\n');
}

function remove(name: string, options: BaselineOptions): Promise<void> {
  return usingBaselines(options, async (baselines) => {
    if (!(await baselines.delete(name))) throw await baselines.unknown(name);
    print(`Deleted baseline ${name}.`);
  });
}
