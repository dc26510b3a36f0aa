import type { Analysis } from '@/lib/analysis/health/cluster-view';

/** The kind definitions of the bindings raise this finding, so the rule has no `find`. */
export const rbac: Analysis = {
  name: 'rbac',
  rules: [
    {
      id: 'absent-subject',
      severity: 'info',
      level: 'object',
      title: 'Bindings to a ServiceAccount that does not exist',
      summary: 'A binding grants a role to a ServiceAccount that does not exist.',
      help: 'Whoever creates that ServiceAccount gets the role. Remove the subject if it is no longer needed.',
    },
  ],
};
