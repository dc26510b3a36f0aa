import type { EdgeType } from '@/lib/k8s/edge-types';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Link } from '@/lib/views/map/map-view';

export type WireStyle = { colour: Category | 'wire' | 'degraded'; width: number; dash?: string; isCut?: true };

const DOTS = '0.1 4.5';
const DASH_DOT = '9 4 0.1 4';
/** Even dashes mean "inferred" and nothing else. */
const INFERRED = '5 4.5';

const STYLES: Record<EdgeType, WireStyle> = {
  owns: { colour: 'wire', width: 2.25 },
  routes: { colour: 'networking', width: 2.25 },
  selects: { colour: 'networking', width: 1.5 },
  attaches: { colour: 'networking', width: 1.5, dash: DASH_DOT },
  calls: { colour: 'networking', width: 1.25 },
  allows: { colour: 'networking', width: 1.75, dash: DOTS },
  mounts: { colour: 'configuration', width: 1.25 },
  'reads-env': { colour: 'configuration', width: 1.75, dash: DOTS },
  binds: { colour: 'storage', width: 1.25 },
  'runs-as': { colour: 'security', width: 1.25 },
  grants: { colour: 'security', width: 1.25, dash: DASH_DOT },
  governs: { colour: 'security', width: 1.75, dash: DOTS },
  'runs-on': { colour: 'infrastructure', width: 1.25 },
  uses: { colour: 'wire', width: 1.25 },
  deploys: { colour: 'configuration', width: 1.25, dash: DASH_DOT },
  scales: { colour: 'wire', width: 1.75, dash: DOTS },
  defines: { colour: 'observability', width: 1.25 },
  'operated-by': { colour: 'observability', width: 1.25, dash: DASH_DOT },
  monitors: { colour: 'observability', width: 1.75, dash: DOTS },
};

export function wireStyle({
  type,
  inferred,
  cause,
  broken,
}: Pick<Link, 'type' | 'inferred' | 'cause' | 'broken'>): WireStyle {
  const style = inferred ? { ...STYLES[type], width: 1.25, dash: INFERRED } : STYLES[type];
  if (broken?.severity === 'info') return { ...style, colour: 'wire', isCut: true };
  if (broken) return { ...style, colour: 'degraded', width: 1.75, isCut: true };
  return cause ? { ...style, colour: 'degraded', width: 2.25 } : style;
}

/** What a legend calls a line. */
export function wireLabel({
  type,
  inferred,
  cause,
  broken,
}: Pick<Link, 'type' | 'inferred' | 'cause' | 'broken'>): string {
  if (broken) return broken.severity === 'info' ? 'may be broken' : 'broken call';
  if (cause) return 'leads to the cause';
  return inferred ? `${type} (inferred)` : type;
}
