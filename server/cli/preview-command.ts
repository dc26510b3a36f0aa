import { Command, InvalidArgumentError, Option } from 'commander';
import { toSarif } from '@/lib/export/sarif';
import { isOfKind, type ObjectId } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { minorOf } from '@/lib/k8s/removed-apis';
import { EVERYTHING } from '@/lib/k8s/scope';
import { SEVERITIES, type Severity } from '@/lib/k8s/vocabulary';
import { previewMarkdown, previewText } from '@/lib/export/preview-text';
import { preview, type Preview } from '@/lib/views/preview/preview';
import { unreadDesired } from '@/lib/views/preview/proposal';
import manifest from '@/package.json' with { type: 'json' };
import { log, print } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { outputOption } from './output-option';
import { openEngine, readOnce, requireObjects, subjectIn } from './read-once';
import { repeated, withSourceOptions, type SourceOptions } from './source-options';

type PreviewOptions = SourceOptions & {
  filename?: string[];
  delete?: string[];
  drain?: string[];
  upgradeTo?: number;
  failOn: Severity;
  output: keyof typeof FORMATS;
};

const FORMATS = {
  text: previewText,
  json: ({ map, ...result }: Preview, failures: readonly string[]): string =>
    JSON.stringify({ ...result, ...(failures.length > 0 && { unchecked: failures }) }, undefined, 2),
  markdown: previewMarkdown,
  sarif: ({ introduced }: Preview, failures: readonly string[]): string =>
    JSON.stringify(toSarif(introduced, manifest.version, failures), undefined, 2),
};

export function previewCommand(): Command {
  return withSourceOptions(new Command('preview'))
    .description('print what a change would break; exit 1 if anything, 2 if something could not be read')
    .option('-f, --filename <path>', 'the manifests to apply: all that --desired takes (repeatable)', repeated)
    .option('--delete <kind/name>', 'an object to delete (repeatable)', repeated)
    .option('--drain <node>', 'a Node to drain (repeatable)', repeated)
    .option('--upgrade-to <version>', 'a Kubernetes version to upgrade to, such as 1.36', parseVersion)
    .addOption(outputOption(Object.keys(FORMATS)))
    .addOption(
      new Option('--fail-on <severity>', 'exit 1 on a new finding this severe').choices(SEVERITIES).default('warning'),
    )
    .action(run);
}

async function run(options: PreviewOptions): Promise<void> {
  const { filename = [], desired = [], delete: deleted = [], drain = [], upgradeTo, failOn, output } = options;
  const paths = [...desired, ...filename];
  if (paths.length + deleted.length + drain.length === 0 && upgradeTo === undefined)
    throw new SourceError({
      message: 'There is nothing to preview.',
      fix: 'Give -f, --delete, --drain or --upgrade-to.',
    });
  const source = { ...options, desired: paths.length > 0 ? paths : undefined };
  const engine = await openEngine(source);
  const db = requireObjects(await readOnce(source, engine));
  const nodeOf = (name: string): ObjectId => {
    const id = subjectIn(db, name.includes('/') ? name : `node/${name}`);
    if (!isOfKind(id, NODE)) throw new SourceError({ message: `--drain takes a Node, and ${name} is none.` });
    return id;
  };
  const failures = unreadDesired(db);
  const proposal = {
    desired: paths.length > 0,
    delete: deleted.map((name) => subjectIn(db, name)),
    drain: drain.map(nodeOf),
    upgradeTo,
  };
  const result = preview((now) => engine.read(EVERYTHING, now), proposal);
  if (failures.length > 0) log('error: The preview is incomplete, because of what could not be read.');
  const hasFound = result.introduced.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn));
  process.exitCode = failures.length > 0 ? 2 : Number(hasFound);
  print(FORMATS[output](result, failures));
}

function parseVersion(text: string): number {
  const minor = minorOf(text);
  if (minor === undefined) throw new InvalidArgumentError('It must be a version such as 1.36.');
  return minor;
}
