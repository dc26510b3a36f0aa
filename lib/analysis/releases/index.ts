import type { Analysis } from '@/lib/analysis/health/cluster-view';
import { HelmIndex } from './helm-index';

export const releases: Analysis = { name: 'releases', indexers: (graph) => [new HelmIndex(graph)] };
