import type { Moments } from '@/lib/learn/story/moments';

/** The bundled demo, which a URL selects with `cluster=NAME`. Walkthroughs offer it beside any source. */
export type DemoOffer = { name: string; moments: Moments };

export type ClusterList = { clusters: string[]; default: string; demo?: DemoOffer };

/** The one operation that reads no cluster, so that a viewer can leave a cluster that is down or forbidden. */
export const CLUSTERS = { name: 'clusters', summary: 'The contexts on offer' };
