import { Command } from 'commander';
import { impactText } from '@/lib/export/impact-text';
import { impact } from '@/lib/views/impact/impact';
import { log, print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { openEngine, readOnce, requireObjects, subjectIn } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';

export function impactCommand(): Command {
  return withSourceOptions(new Command('impact'))
    .description('print what a change to an object, or its deletion, would affect')
    .argument('<kind/name>', 'the object, as kubectl names it: cm/settings')
    .addOption(outputOption(['text', 'json']))
    .action(async (name: string, options: SourceOptions & { output: 'text' | 'json' }) => {
      const engine = await openEngine(options);
      const db = requireObjects(await readOnce(options, engine));
      const result = impact(db, subjectIn(db, name), engine.source.info.type);
      for (const caveat of result.caveats) log(`warning: ${caveat}`);
      print(options.output === 'json' ? JSON.stringify(result, undefined, 2) : impactText(result));
    });
}
