import { Command, InvalidArgumentError } from 'commander';
import { diff, hasDifferences } from '@/lib/analysis/diff/diff';
import { isSameSide, parseSide, withNamespaces, type Side } from '@/lib/analysis/diff/side';
import type { DiffReport } from '@/lib/analysis/diff/types';
import { diffMarkdown } from '@/lib/export/diff-markdown';
import { diffText } from '@/lib/export/diff-text';
import { unique } from '@/lib/k8s/collections';
import { log, print } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { SideSources } from './diff-sides';
import { outputOption } from './output-option';
import { withSourceOptions } from './source-options';
import { withStorageOptions } from './storage-options';
import type { BaselineOptions } from './using-baselines';

type DiffOptions = BaselineOptions & { output: keyof typeof FORMATS };

const EXIT = { same: 0, different: 1, unread: 2 };
const FORMATS = {
  text: diffText,
  json: (report: DiffReport): string => JSON.stringify(report, undefined, 2),
  markdown: diffMarkdown,
};

export function diffCommand(): Command {
  return withStorageOptions(withSourceOptions(new Command('diff')))
    .description('compare two environments; exit 1 if they differ, 2 if something could not be compared')
    .argument('<left>', 'one or more of context=, namespace=, from=, baseline= and at=, joined by commas', sideOf)
    .argument('<right>', 'the same for the other side: namespace=staging namespace=prod', sideOf)
    .addOption(outputOption(Object.keys(FORMATS)))
    .action(compareSides);
}

function sideOf(text: string): Side {
  const side = parseSide(text);
  if (typeof side === 'string') throw new InvalidArgumentError(side);
  return side;
}

async function compareSides(first: Side, second: Side, options: DiffOptions): Promise<void> {
  const namespaces = unique(options.namespace ?? []);
  const sides = withNamespaces(first, second, namespaces.length === 1 ? namespaces[0] : undefined);
  if (isSameSide(...sides)) {
    const fix = 'Give each its own, as in: driftmap diff namespace=staging namespace=prod';
    throw new SourceError({ message: 'Both sides name the same thing.', fix });
  }
  const sources = new SideSources(sides, options);
  const left = await sources.read(sides[0]);
  const right = await sources.read(sides[1]);
  const report = diff(left.snapshot, right.snapshot, right.graph);

  for (const note of report.notes) log(`note: ${note}`);
  for (const message of report.unchecked) log(`error: ${message}`);
  const hasFiles = (options.from ?? first.from ?? second.from) !== undefined;
  if (hasFiles && !options.complete && report.unpaired.left.length + report.unpaired.right.length > 0) {
    log('  If the files hold everything, give --complete.');
  }
  process.exitCode = report.unchecked.length > 0 ? EXIT.unread : hasDifferences(report) ? EXIT.different : EXIT.same;
  print(FORMATS[options.output](report));
}
