// The commands and flags of docs/cli.md, from the program that parses them.
import { Command, type Option } from 'commander';
import { groupBy } from '@/lib/k8s/collections';
import { kubectlOptions } from '@/server/cli/kubectl-options';
import { withSourceOptions } from '@/server/cli/source-options';

const KUBECTL_FLAGS = kubectlOptions().map(({ flags }) => flags);
const SOURCE_OPTIONS = withSourceOptions(new Command()).options;

export function cliReference(program: Command): string {
  const commands = program.commands.flatMap((each) => (each.commands.length > 0 ? each.commands : [each]));
  const takersOf = (option: Option): Command[] =>
    [program, ...commands].filter((command) => optionsOf(command).some((each) => lineOf(each) === lineOf(option)));
  // A flag that the dashboard shares with commands is described once.
  const isOwn = (option: Option): boolean => {
    const takers = takersOf(option);
    return takers.length === 1 || !takers.includes(program);
  };
  const shared = groupBy(
    optionsOf(program).filter((option) => !isOwn(option)),
    (option) =>
      takersOf(option)
        .flatMap((command) => (command === program ? [] : `\`${nameOf(command)}\``))
        .join(', '),
  );
  const isKubectls = ({ flags }: Option): boolean => KUBECTL_FLAGS.includes(flags);

  return [
    '## Commands',
    commands
      .flatMap((command) => [
        `- \`${usageOf(command)}\`: ${withCode(command.description())}`,
        ...optionsOf(command)
          .filter(isOwn)
          .map((option) => `  ${lineOf(option)}`),
      ])
      .join('\n'),
    '## The dashboard',
    listOf(optionsOf(program).filter(isOwn)),
    ...[...shared].flatMap(([takers, options]) => [`Also for ${takers}:`, listOf(options)]),
    '## Sources',
    'Every command but `completion` takes these.',
    listOf(SOURCE_OPTIONS.filter((option) => !isKubectls(option))),
    "### kubectl's flags",
    `${SOURCE_OPTIONS.filter(isKubectls)
      .map((option) => `\`${namesOf(option)}\``)
      .join(', ')}.`,
  ].join('\n\n');
}

function nameOf(command: Command): string {
  return command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
}

function formatsOf(option: Option): string[] | undefined {
  return option.long === '--output' ? option.argChoices : undefined;
}

/** Without the source's flags and the formats, which are shown elsewhere. */
function optionsOf(command: Command): Option[] {
  return command.options.filter(
    (option) => !option.hidden && !formatsOf(option) && !SOURCE_OPTIONS.some(({ flags }) => flags === option.flags),
  );
}

function usageOf(command: Command): string {
  const names = command.registeredArguments.map((argument) => {
    const name = argument.argChoices?.join('|') ?? argument.name().toUpperCase();
    return argument.required ? name : `[${name}]`;
  });
  const formats = command.options.flatMap((option) => formatsOf(option) ?? []);
  return [nameOf(command), ...names, ...(formats.length > 0 ? [`[-o ${formats.join('|')}]`] : [])].join(' ');
}

function namesOf({ short, long = '' }: Option): string {
  return short ? `${short}, ${long}` : long;
}

/** Sets the flags that a description mentions as code. */
function withCode(description: string): string {
  return description.replace(/(?<![\w-])--?[a-z][\w-]*/g, '`$&`');
}

function listOf(options: readonly Option[]): string {
  return options.map(lineOf).join('\n');
}

function lineOf(option: Option): string {
  const { flags, description, argChoices } = option;
  const value = argChoices?.join('|') ?? /<(.+)>/.exec(flags)?.[1]?.toUpperCase();
  const fallback = defaultOf(option);
  return `- \`${namesOf(option)}${value ? `=${value}` : ''}\`: ${withCode(description)}${fallback ? ` (default: ${fallback})` : ''}`;
}

/** The default of `--data-dir` is a path on the machine that runs this script. */
function defaultOf({ long, defaultValue, defaultValueDescription }: Option): string | undefined {
  if (long === '--data-dir') return "the platform's folder for user data";
  const value: unknown = defaultValueDescription ?? defaultValue;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}
