import { InvalidArgumentError, type Command, type Option } from 'commander';
import { z } from 'zod';

const truthSchema = z.stringbool({ truthy: ['true', '1', 'yes', 'on'], falsy: ['false', '0', 'no', 'off'] });

/** Kubernetes gives each pod NAME_PORT=tcp://… for every Service beside it, and one may well be called driftmap. */
const SERVICE_LINK = /^DRIFTMAP_(\w+_)?PORT=(tcp|udp|sctp):\/\//;

const HELP = `
A flag wins over its variable, and an empty variable counts as unset. A switch takes true or false.
A repeatable flag takes a list with commas.`;

type Setting = { option: Option; variable: string; text: string };

/**
 * Gives each flag of each command a variable: --data-dir has DRIFTMAP_DATA_DIR. Call it once all flags are added.
 * Commander's own reading takes "false" for true, knows no lists, and repeats a bad value, which may be a secret.
 */
export function withEnvironment(program: Command): Command {
  for (const command of commandsUnder(program)) {
    for (const option of flagsOf(command)) {
      // The variable is set after the option was added, so it shows in the help but Commander does not read it.
      option.env(variableFor(option.name()));
      if (settingOf(option)) option.makeOptionMandatory(false);
    }
  }
  return program.addHelpText('afterAll', HELP).hook('preAction', (_, command) => applySettings(command));
}

function commandsUnder(command: Command): Command[] {
  return [command, ...command.commands.flatMap(commandsUnder)];
}

function flagsOf(command: Command): Option[] {
  return command.options.filter((option) => option.name() !== 'version');
}

function variableFor(flag: string): string {
  return `DRIFTMAP_${flag.toUpperCase().replaceAll('-', '_')}`;
}

/** --no-open is DRIFTMAP_NO_OPEN=true, and DRIFTMAP_OPEN=false as well. */
function settingOf(option: Option): Setting | undefined {
  const names = option.negate ? [option.name(), option.name().replace(/^no-/, '')] : [option.name()];
  return names
    .map(variableFor)
    .map((variable) => ({ option, variable, text: process.env[variable]?.trim() ?? '' }))
    .find(({ variable, text }) => text !== '' && !SERVICE_LINK.test(`${variable}=${text}`));
}

function applySettings(command: Command): void {
  const flags = flagsOf(command);
  const typed = flags.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  const applied: Setting[] = [];
  for (const setting of flags.flatMap((option) => settingOf(option) ?? [])) {
    const { option, variable } = setting;
    if (typed.some((other) => other === option || areExclusive(other, option))) continue;
    const value = valueOf(setting, command);
    if (value === undefined) continue;
    const rival = applied.find((other) => areExclusive(other.option, option));
    if (rival) command.error(`error: ${variable} cannot be used with ${rival.variable}.`);
    command.setOptionValueWithSource(option.attributeName(), value, 'env');
    applied.push(setting);
  }
}

function areExclusive(a: Option, b: Option): boolean {
  const excludes = (one: Option, other: Option): boolean =>
    (one as Option & { conflictsWith: string[] }).conflictsWith.includes(other.attributeName());
  return excludes(a, b) || excludes(b, a);
}

/** Undefined leaves the flag as if it were not given. */
function valueOf({ option, variable, text }: Setting, command: Command): unknown {
  try {
    if (option.required || option.optional) return parsed(option, text);
    const truth = truthSchema.safeParse(text).data;
    if (truth === undefined) throw new InvalidArgumentError('It must be true or false.');
    const isGiven = variable === option.envVar ? truth : !truth;
    return isGiven ? !option.negate : undefined;
  } catch (error) {
    if (error instanceof InvalidArgumentError) command.error(`error: ${variable} is invalid. ${error.message}`);
    throw error;
  }
}

/** A flag is a list when its help says "repeatable". */
function parsed(option: Option, text: string): unknown {
  const isList = option.description.includes('repeatable');
  const items = isList ? text.split(',').flatMap((item) => item.trim() || []) : [text];
  return items.reduce<unknown>(
    (earlier, item) => (option.parseArg ? option.parseArg(item, earlier) : item),
    option.defaultValue,
  );
}
