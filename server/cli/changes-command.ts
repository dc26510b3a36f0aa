import { Command, InvalidArgumentError, Option } from 'commander';
import { changesText } from '@/lib/export/changes-text';
import { durationOf } from '@/lib/k8s/duration';
import { formatDuration, formatTime } from '@/lib/k8s/text';
import { changeList } from '@/lib/views/change-list';
import { log, print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { subjectIn } from './read-once';
import { readWithChanges, type HistoryReadOptions } from './read-with-changes';
import { withSourceOptions } from './source-options';
import { withStorageOptions } from './storage-options';

type ChangesOptions = HistoryReadOptions & { since: number; output: 'text' | 'json' };

export function changesCommand(): Command {
  return withStorageOptions(withSourceOptions(new Command('changes')))
    .description('print what was changed, newest first, without the reactions of controllers')
    .argument('[kind/name]', 'only this object, with what it owns and uses: deploy/web')
    .addOption(
      new Option('--since <duration>', 'how far back to look').argParser(parseReach).default(durationOf('1h'), '1h'),
    )
    .addOption(outputOption(['text', 'json']))
    .action(async (name: string | undefined, options: ChangesOptions) => {
      const { db, seen, note } = await readWithChanges(options, options.since);
      const deleted = seen.flatMap(({ object, type }) => (type === 'deleted' ? object : []));
      const object = name === undefined ? undefined : subjectIn(db, name, deleted);
      const from = db.now - options.since;
      const changes = changeList(db, seen, { from, namespaces: options.namespace ?? [], object });
      if (note !== undefined) log(`warning: ${note}`);
      if (options.output === 'json')
        print(JSON.stringify({ from: formatTime(from), changes, incomplete: note }, undefined, 2));
      else
        print(
          changes.length > 0
            ? changesText(changes)
            : `No change is known in the last ${formatDuration(options.since)}.`,
        );
    });
}

function parseReach(text: string): number {
  const reach = durationOf(text);
  if (reach > 0 && reach < Date.now()) return reach;
  throw new InvalidArgumentError('It must be a duration such as 30m, 12h or 7d.');
}
