import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { APPLY_RULES } from './apply/obstacles';
import { DRAIN_RULES } from './drain';
import { autoscalerRequests } from './pods/autoscalers';
import { limitRange, podSecurityRefusal } from './pods/admission';
import { noNode } from './pods/placement';
import { quota } from './pods/quota';
import { REMOVED_API_RULES } from './removed-apis';

export const preview: Analysis = {
  name: 'preview',
  rules: [
    quota,
    limitRange,
    podSecurityRefusal,
    noNode,
    autoscalerRequests,
    ...APPLY_RULES,
    ...DRAIN_RULES,
    ...REMOVED_API_RULES,
  ],
};
