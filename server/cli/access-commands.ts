import { Command, Option } from 'commander';
import { parseSubject } from '@/lib/analysis/rbac/parse-subject';
import { permissionsOperation, whoCanOperation } from '@/lib/api/operations/access';
import { identityText, whoCanText } from '@/lib/export/access-text';
import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  NAMESPACE,
  ROLE,
  ROLE_BINDING,
  SERVICE_ACCOUNT,
} from '@/lib/k8s/kind-keys';
import { log, print } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { outputOption } from './output-option';
import { answerOnce } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';

type Options = SourceOptions & { output: 'text' | 'json' };

const KINDS = [ROLE, CLUSTER_ROLE, ROLE_BINDING, CLUSTER_ROLE_BINDING, NAMESPACE];

function accessCommand(name: string): Command {
  return withSourceOptions(new Command(name)).addOption(outputOption(['text', 'json']));
}

function tell<Report extends { warnings: string[] }>(
  report: Report,
  options: Options,
  asText: (report: Report) => string,
): void {
  for (const warning of report.warnings) log(`warning: ${warning}`);
  print(options.output === 'json' ? JSON.stringify(report, undefined, 2) : asText(report));
}

export function whoCanCommand(): Command {
  return accessCommand('who-can')
    .description('print who RBAC allows to do something: in the namespaces of -n, else in any')
    .argument('<verb>', 'get, list, create, delete, impersonate, …')
    .argument('<resource>', 'RESOURCE[.GROUP][/SUB], such as deploy or pods/log, or a URL such as /metrics')
    .option('--name <name>', 'ask about one object')
    .addOption(new Option('--cluster-wide', 'only those who can in every namespace').conflicts('namespace'))
    .action(async (verb: string, resource: string, options: Options & { name?: string; clusterWide?: true }) => {
      const { name, clusterWide, namespace = [] } = options;
      const input = { verb, resource, name, namespace, clusterWide };
      tell(await answerOnce(whoCanOperation, { ...options, kinds: KINDS }, input), options, whoCanText);
    });
}

export function permissionsCommand(): Command {
  return accessCommand('permissions')
    .description('print what RBAC allows an identity to do')
    .argument('<identity>', 'sa/NAMESPACE/NAME, user/NAME or group/NAME')
    .action(async (identity: string, options: Options) => {
      const subject = parseSubject(identity, options.namespace ?? []);
      if (typeof subject !== 'string') throw new SourceError(subject);
      const kinds = [...KINDS, SERVICE_ACCOUNT];
      tell(await answerOnce(permissionsOperation, { ...options, kinds }, { id: subject }), options, identityText);
    });
}
