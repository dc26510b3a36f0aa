import { Command } from 'commander';
import { treeText } from '@/lib/views/tree';
import { findSubject } from '@/lib/views/tree-subject';
import { print } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { readOnce, requireObjects } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';

export function treeCommand(): Command {
  return withSourceOptions(new Command('tree'))
    .description("print an object's owners, dependents and uses")
    .argument('<kind/name>', 'the object, as kubectl names it: deploy/web')
    .action(async (name: string, options: SourceOptions) => {
      const db = requireObjects(await readOnce(options));
      const subject = findSubject(db, name);
      if (!('id' in subject)) throw new SourceError(subject);
      print(treeText(db, subject));
    });
}
