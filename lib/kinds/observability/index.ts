import { EVENT } from '@/lib/k8s/kind-keys';
import type { KindDefinition } from '@/lib/kinds/definition';
import { istioPolicy } from '@/lib/kinds/networking/istio-policies';
import { telemetryBackend } from '@/lib/kinds/workloads/agents/agents';
import { apiService, customResourceDefinition } from './api-extensions';
import { flowSchema, priorityLevel } from './flow-control';
import { PROMETHEUS_KINDS } from './prometheus';
import { storageVersion, storageVersionMigration } from './storage-versions';

/** These never become cards, and so have no summary. */
const RECORD = { category: 'observability', role: 'bookkeeping' } as const;

export const OBSERVABILITY_KINDS: readonly KindDefinition[] = [
  customResourceDefinition,
  apiService,
  flowSchema,
  priorityLevel,
  storageVersion,
  storageVersionMigration,
  { ...RECORD, key: EVENT, namespaced: true, shortNames: ['ev'] },
  { ...RECORD, key: 'events.k8s.io/Event', namespaced: true },
  { ...RECORD, key: 'metrics.k8s.io/PodMetrics', namespaced: true, plural: 'pods' },
  { ...RECORD, key: 'metrics.k8s.io/NodeMetrics', namespaced: false, plural: 'nodes' },
  telemetryBackend,
  ...PROMETHEUS_KINDS,
  istioPolicy('telemetry.istio.io/Telemetry', 'observability', { shortNames: ['telemetry'] }),
];
