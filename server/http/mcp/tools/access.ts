import { isIP } from 'node:net';
import * as z from 'zod';
import type { Reach } from '@/lib/analysis/posture/network/reach';
import { whoCanText } from '@/lib/export/access-text';
import { reachText } from '@/lib/export/reach-text';
import { isObjectId } from '@/lib/k8s/identity';
import { callsByNamespace, objectIn, objectPage, optional, requireNamespace, text } from '@/server/http/mcp/naming';
import { fromText, outline } from '@/server/http/mcp/reply';
import { ask, tool } from '@/server/http/mcp/tool';

const VERDICTS: Record<Reach['verdict'], string> = {
  allowed: 'Allowed: no NetworkPolicy blocks the connection.',
  denied: 'Denied: NetworkPolicies block the connection.',
  partial: 'Partly allowed: NetworkPolicies block it between some of the pods.',
  unknown: 'It cannot be told whether NetworkPolicies allow the connection.',
};

export const whoCan = tool({
  name: 'who_can',
  title: 'Who may do it',
  description: 'The users, groups and ServiceAccounts that RBAC allows to do something, and by which binding.',
  input: {
    verb: text.describe('get, list, create, delete, impersonate, …'),
    resource: text.describe('RESOURCE[.GROUP][/SUB], such as secrets or pods/exec, or a URL path such as /metrics.'),
    name: optional('On this one object.'),
    namespace: optional('In this namespace. Default: in any.'),
    clusterWide: z.boolean().optional().describe('Only those who can in every namespace.'),
  },
  tenantCalls: (tenant) =>
    ['pods', 'secrets'].flatMap((resource) =>
      callsByNamespace(tenant).map((call) => ({ ...call, verb: 'get', resource })),
    ),
  async answer(context, { verb, resource, name, namespace, clusterWide }) {
    requireNamespace(context, namespace);
    const query = { verb, resource, name, namespace, clusterWide: clusterWide ? 'true' : undefined };
    const report = await ask(context, 'who-can', query);
    // The padding of a table is of no use to a model.
    return { ...fromText(whoCanText(report).replace(/ {2,}/g, ' | ')), unseen: report.warnings };
  },
});

export const canReach = tool({
  name: 'can_reach',
  title: 'Can A reach B',
  description: 'Whether NetworkPolicies allow a connection, and which policy decides it at each end.',
  input: {
    from: text.describe('A pod or workload as KIND/NAME or NAMESPACE/KIND/NAME, or an IP address.'),
    to: text.describe('The same, or a Service.'),
    port: z
      .union([text, z.int()])
      .optional()
      .describe("Such as 8080, 53/udp or http. Default: the receiver's only port."),
    namespace: optional('For the ends that name none.'),
  },
  tenantCalls: ({ name, ip, neighbour }) =>
    [`${name}/svc/${name}-web`, `deploy/${name}-web`, 'deploy/web', ip].flatMap((to) => [
      { from: `deploy/${neighbour}-web`, to, port: 80 },
      { from: `deploy/${name}-sick`, to, port: 80 },
    ]),
  async answer(context, { from, to, port, namespace }) {
    const endOf = (object: string): string => (isIP(object) ? object : objectIn(context, { object, namespace }));
    const reach = await ask(context, 'reach', { from: endOf(from), to: endOf(to), port: port?.toString() });
    const subject = [reach.to, reach.from].find(isObjectId);
    return {
      conclusion: VERDICTS[reach.verdict],
      items: outline(
        reachText({ ...reach, caveats: [] })
          .trimEnd()
          .split(/\n+/),
      ),
      unseen: reach.caveats,
      page: subject === undefined ? undefined : objectPage(subject),
    };
  },
});
