import { Command } from 'commander';
import type { Reach } from '@/lib/analysis/posture/network/reach';
import { reachOperation } from '@/lib/api/operations/posture';
import { reachText } from '@/lib/export/reach-text';
import { log, print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { answerOnce } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';

const EXIT: Record<Reach['verdict'], number> = { allowed: 0, denied: 1, partial: 1, unknown: 2 };

export function canReachCommand(): Command {
  return withSourceOptions(new Command('can-reach'))
    .description('tell whether NetworkPolicies allow a connection; exit 0 if so, 1 if not, 2 if it cannot be told')
    .argument('<sender>', 'a pod or workload, as [NAMESPACE/]KIND/NAME, or an IP address')
    .argument('<receiver>', 'the same, or a Service')
    .argument('[port]', "such as 8080, 53/udp or http (default: the receiver's only port)")
    .addOption(outputOption(['text', 'json']))
    .action(async (from: string, to: string, port: string | undefined, options: SourceOptions & { output: string }) => {
      const reach = await answerOnce(reachOperation, options, { from, to, port });
      if (reach.verdict === 'unknown' && options.from && !options.complete) {
        log('warning: Files prove no policy absent. If they hold them all, give --complete.');
      }
      process.exitCode = EXIT[reach.verdict];
      print(options.output === 'json' ? JSON.stringify(reach, undefined, 2) : reachText(reach));
    });
}
