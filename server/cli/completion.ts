// Shell completion. The scripts only pass the words to `driftmap __complete`, so they keep working after an upgrade.
import { Argument, Command, type Option } from 'commander';
import { RULES } from '@/lib/analysis';
import { print } from '@/server/platform/log';
import { contextNames } from '@/server/sources/cluster/connect/kubeconfig';

export const COMPLETE = '__complete';
/** The last line of an answer, in the protocol of kubectl's plugins. */
const DIRECTIVE = { files: ':0', noFiles: ':4' };
const TAKES_PATH = /<(file|folder|dir|path)>/;

const SCRIPTS = {
  bash: `_driftmap() {
  local line directive
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line == :[04] ]]; then directive=$line; else COMPREPLY+=("$line"); fi
  done < <(driftmap ${COMPLETE} "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  if [[ $directive == ${DIRECTIVE.noFiles} ]]; then compopt +o default 2>/dev/null; fi
  return 0
}
complete -o default -F _driftmap driftmap`,
  zsh: `#compdef driftmap
_driftmap() {
  local -a lines
  lines=("\${(@f)$(driftmap ${COMPLETE} "\${(@)words[2,CURRENT]}" 2>/dev/null)}")
  [[ $PREFIX == --*=* ]] && compset -P 1 '*='
  if [[ $lines[-1] == ${DIRECTIVE.files} ]]; then _files; else compadd -- "\${(@)lines[1,-2]}"; fi
}
if [[ $funcstack[1] == _driftmap ]]; then _driftmap "$@"; else compdef _driftmap driftmap; fi`,
  fish: `function __driftmap
  set -l current (commandline -ct)
  set -l flag (string match -r -- '^--[^=]+=' "$current")
  set -l lines (driftmap ${COMPLETE} (commandline -opc)[2..] "$current" 2>/dev/null)
  if test "$lines[-1]" = ${DIRECTIVE.files}
    __fish_complete_path "$current"
  else
    set -e lines[-1]
    printf '%s\\n' "$flag"$lines
  end
end
complete -c driftmap -f -a '(__driftmap)'`,
};

export function completionCommand(): Command {
  return new Command('completion')
    .description('print the script that completes commands and flags in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', '\nIn ~/.bashrc or ~/.zshrc: source <(driftmap completion bash), or zsh')
    .addHelpText('after', 'In config.fish: driftmap completion fish | source')
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));
}

/** The candidates for the last of the words, and then a directive. It never asks a cluster, so it cannot hang. */
export async function complete(program: Command, typed: readonly string[]): Promise<string[]> {
  // Bash splits `--output=json` at the equals sign, and the other shells do not.
  const words = typed.flatMap((word) => /^(--[^=]+)=(.*)$/.exec(word)?.slice(1) ?? word);
  const current = words.pop()?.replace(/^=$/, '') ?? '';
  const values = new Map<string, string>();
  let [command, position] = [program, 0];
  let awaiting: Option | undefined;
  for (const word of words.filter((each) => each !== '=')) {
    const child = position === 0 ? command.commands.find((each) => each.name() === word) : undefined;
    if (awaiting) values.set(awaiting.name(), word);
    else if (child) command = child;
    else if (!word.startsWith('-')) position++;
    awaiting = awaiting
      ? undefined
      : command.options.find(({ long, short, required }) => required && [long, short].includes(word));
  }
  if (awaiting && TAKES_PATH.test(awaiting.flags)) return [DIRECTIVE.files];
  const help = command.createHelp();
  const candidates = awaiting
    ? await valuesOf(awaiting, values.get('kubeconfig'))
    : current.startsWith('-')
      ? help.visibleOptions(command).flatMap(({ long }) => long ?? [])
      : (command.registeredArguments[position]?.argChoices ?? command.commands.map((each) => each.name()));
  return [...candidates.filter((each) => each.startsWith(current)), DIRECTIVE.noFiles];
}

async function valuesOf(option: Option, kubeconfig: string | undefined): Promise<readonly string[]> {
  if (option.name().endsWith('context')) return contextNames({ kubeconfig, env: process.env }).catch(() => []);
  if (option.name().endsWith('rule')) return RULES.map(({ id }) => id);
  return option.argChoices ?? [];
}
