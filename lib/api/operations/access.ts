import * as z from 'zod';
import { askWhoCan } from '@/lib/analysis/rbac/ask';
import { identityReport } from '@/lib/analysis/rbac/identity-report';
import { objectAccess } from '@/lib/analysis/rbac/object-access';
import { HttpError, known } from '@/lib/api/http-error';
import { namespacesQuerySchema, objectQuerySchema } from '@/lib/api/input';
import { operation } from '@/lib/api/operation';
import { byId, byNamespace } from '@/lib/api/tenant-check';
import { isSubject } from '@/lib/k8s/subjects';
import { objectIdSchema } from '@/lib/views/screen-query';

export const whoCanOperation = operation({
  name: 'who-can',
  summary: 'Who RBAC allows to use a verb on a resource',
  input: z.object({
    verb: z.string(),
    resource: z.string().describe('RESOURCE[.GROUP][/SUB], or the path of a URL.'),
    name: z.string().optional().describe('On this object.'),
    ...namespacesQuerySchema.shape,
    clusterWide: z.stringbool().optional().describe('In every namespace.'),
  }),
  needsObjects: true,
  tenantCheck: {
    queries: (tenant) =>
      ['pods', 'secrets'].flatMap((kind) => byNamespace(tenant).map((place) => `verb=get&resource=${kind}&${place}`)),
  },
  answer({ db }, { namespace, ...typed }) {
    const report = askWhoCan(db, { ...typed, namespaces: namespace });
    if ('message' in report) throw new HttpError(400, 'bad-query', report.message, report.fix);
    return report;
  },
});

export const permissionsOperation = operation({
  name: 'permissions',
  summary: 'What RBAC allows an identity',
  input: z.object({
    id: objectIdSchema
      .refine(isSubject, 'must be a ServiceAccount, a User or a Group')
      .describe('The id of a ServiceAccount, a User or a Group.'),
  }),
  needsObjects: true,
  tenantCheck: { queries: (tenant) => byId(tenant).filter((query) => /ServiceAccount|Group/.test(query)) },
  answer: ({ db }, { id }) => identityReport(db, id),
});

export const ACCESS_OPERATIONS = [
  operation({
    name: 'access',
    summary: 'Who may change an object or write its status',
    input: objectQuerySchema,
    needsObjects: true,
    tenantCheck: { queries: byId },
    answer: ({ db }, { id }) => known(id, objectAccess(db, id)),
  }),
  whoCanOperation,
  permissionsOperation,
];
