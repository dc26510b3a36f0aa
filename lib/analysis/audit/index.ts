import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { AuditIndex } from './attribution';
import type { AuditTrail } from './trail';

export type AuditOptions = { audit?: AuditTrail };

export const audit: Analysis = {
  name: 'audit',
  indexers: (_, options: AuditOptions) => [new AuditIndex(options.audit)],
};
