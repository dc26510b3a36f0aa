import { Command } from 'commander';
import { explanationText } from '@/lib/export/explanation-text';
import { explanation } from '@/lib/views/explanation';
import { print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { subjectIn } from './read-once';
import { readWithChanges, type HistoryReadOptions } from './read-with-changes';
import { withSourceOptions } from './source-options';
import { withStorageOptions } from './storage-options';

export function explainCommand(): Command {
  return withStorageOptions(withSourceOptions(new Command('explain')))
    .description("print an object's state, its cause, the suspected changes, its drift and its release")
    .argument('<kind/name>', 'the object, as kubectl names it: deploy/web')
    .addOption(outputOption(['text', 'json']))
    .action(async (name: string, options: HistoryReadOptions & { output: 'text' | 'json' }) => {
      const { db } = await readWithChanges(options);
      const told = explanation(db, subjectIn(db, name));
      print(options.output === 'json' ? JSON.stringify(told, undefined, 2) : explanationText(told, db.now));
    });
}
