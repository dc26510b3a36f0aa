import { InvalidArgumentError, Option, type Command } from 'commander';
import { durationOf } from '@/lib/k8s/duration';
import { parseQuantity } from '@/lib/k8s/quantity';
import { USUAL_MAX_AGE } from '@/server/history/protocol';

export type HistoryFlags = { history: boolean; historyMaxAge: number; historyMaxSize: number };

const SMALLEST_BYTES = 1e6;

export function withHistoryOptions(command: Command): Command {
  const option = (flags: string, text: string, parse: (value: string) => number, usual: string): Option =>
    new Option(flags, text).argParser(parse).default(parse(usual), usual);
  return command
    .option('--no-history', 'keep no history')
    .addOption(option('--history-max-age <duration>', 'how long changes are kept', parseAge, USUAL_MAX_AGE))
    .addOption(option('--history-max-size <size>', "how large a cluster's history may grow", parseSize, '1GB'));
}

function parseAge(text: string): number {
  const age = durationOf(text);
  if (age > 0 && Number.isSafeInteger(age)) return age;
  throw new InvalidArgumentError('It must be a duration such as 90m, 12h or 7d. To keep nothing, give --no-history.');
}

function parseSize(text: string): number {
  const [, number, unit = '', binary = ''] = /^([\d.]+) ?([MGT])(i?)B?$/i.exec(text) ?? [];
  const bytes = number && parseQuantity(number + unit.toUpperCase() + binary.toLowerCase());
  if (bytes && bytes >= SMALLEST_BYTES) return bytes;
  throw new InvalidArgumentError('It must be a size of 1MB or more, such as 500MB or 2GiB.');
}
