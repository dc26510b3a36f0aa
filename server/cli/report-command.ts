import { Command } from 'commander';
import { unique } from '@/lib/k8s/collections';
import { report, REPORT_FORMATS } from '@/lib/report/report';
import { outputOption } from './output-option';
import { openEngine, readOnce, requireObjects } from './read-once';
import { auditLogOption, withSourceOptions, type SourceOptions } from './source-options';

export function reportCommand(): Command {
  return withSourceOptions(new Command('report'))
    .description('write who controls the cluster: sources of desired state, controllers, access, drift and posture')
    .addOption(outputOption(Object.keys(REPORT_FORMATS)))
    .addOption(auditLogOption())
    .action(async (options: SourceOptions & { output: keyof typeof REPORT_FORMATS }) => {
      const engine = await openEngine(options);
      const { info: source } = engine.source;
      const document = report(requireObjects(await readOnce(options, engine)), {
        source,
        namespaces: unique(options.namespace ?? []),
        hasAuditLog: engine.audit !== undefined,
        hasWatched: source.type === 'recording',
      });
      process.stdout.write(REPORT_FORMATS[options.output].render(document));
    });
}
