import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { broadRights } from './broad-rights';
import { plainTextCredential } from './credentials';
import { noNetworkPolicy } from './network/uncovered';
import { podSecurity } from './pod-security/pod-security';
import { unenforcedLevel } from './pod-security/unenforced';
import { webhookFailsOpen, webhookWithoutBackend } from './webhooks';

export const posture: Analysis = {
  name: 'posture',
  // In the order in which they are shown.
  rules: [
    plainTextCredential,
    podSecurity,
    unenforcedLevel,
    webhookWithoutBackend,
    webhookFailsOpen,
    noNetworkPolicy,
    broadRights,
  ],
};
