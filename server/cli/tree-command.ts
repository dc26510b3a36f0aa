import { Command } from 'commander';
import { treeText } from '@/lib/export/tree-text';
import { tree } from '@/lib/views/tree';
import { print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { readOnce, requireObjects, subjectIn } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';

export function treeCommand(): Command {
  return withSourceOptions(new Command('tree'))
    .description("print an object's owners, dependents and uses")
    .argument('<kind/name>', 'the object, as kubectl names it: deploy/web')
    .addOption(outputOption(['text', 'json']))
    .action(async (name: string, options: SourceOptions & { output: 'text' | 'json' }) => {
      const db = requireObjects(await readOnce(options));
      const result = tree(db, subjectIn(db, name));
      print(options.output === 'json' ? JSON.stringify(result, undefined, 2) : treeText(result));
    });
}
