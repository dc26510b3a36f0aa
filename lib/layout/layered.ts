import type { ElkNode, ElkPort } from 'elkjs/lib/elk-api';
import { groupBy } from '@/lib/k8s/collections';
import type { Box, Point } from '@/lib/views/geometry';
import type { Block, Wire } from './structure';

/** ELK, wherever it runs. */
export type LayoutEngine = { layout(graph: ElkNode): Promise<ElkNode> };
export type Placement = { boxes: Map<string, Box>; routes: Map<string, Point[]> };

const OPTIONS = {
  'elk.algorithm': 'layered',
  'elk.direction': 'RIGHT',
  'elk.edgeRouting': 'ORTHOGONAL',
  'elk.padding': '[top=0,left=0,bottom=0,right=0]',
  'elk.spacing.nodeNode': '10',
  'elk.spacing.labelNode': '0',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '9',
  'elk.layered.spacing.nodeNodeBetweenLayers': '44',
  'elk.layered.spacing.edgeNodeBetweenLayers': '22',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '12',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
};
/** With more edges than this, ELK's network simplex placement takes seconds. */
const MOST_WIRES_PLACED_WITH_CARE = 120;

/** Lays out one connected piece of a map, left to right. */
export async function layered(engine: LayoutEngine, blocks: Block[], wires: Wire[]): Promise<Placement> {
  const { children = [], edges = [] } = await engine.layout(elkGraph(blocks, wires));
  const boxes = new Map(children.map(({ id, x = 0, y = 0, width = 0, height = 0 }) => [id, { x, y, width, height }]));
  const sections = new Map(edges.map(({ id, sections: [section] = [] }) => [id, section]));
  evenColumns(blocks.flatMap(({ key, isFrame }) => (isFrame ? [] : (boxes.get(key) ?? []))));
  const routes = new Map<string, Point[]>();
  for (const wire of wires) {
    const section = sections.get(wireId(wire));
    const left = boxes.get(wire.reversed ? wire.to : wire.from);
    if (section === undefined || left === undefined) continue;
    const points = [
      { x: left.x + left.width, y: section.startPoint.y },
      ...(section.bendPoints ?? []),
      section.endPoint,
    ];
    routes.set(wire.key, wire.reversed ? points.reverse() : points);
  }
  return { boxes, routes };
}

function wireId({ key }: Wire): string {
  return `wire ${key}`;
}

function elkGraph(blocks: Block[], wires: Wire[]): ElkNode {
  const ports = new Map(blocks.map(({ key }) => [key, new Map<string, ElkPort>()]));
  const port = (key: string, side: 'EAST' | 'WEST', name: string): string => {
    const id = `${side} ${key} ${name}`;
    ports.get(key)?.set(id, { id, layoutOptions: { 'elk.port.side': side } });
    return id;
  };
  // Wires are merged only at their start. Merging both ends would suggest links that do not exist.
  const edges = wires.map((wire) => ({
    id: wireId(wire),
    sources: [wire.reversed ? port(wire.to, 'EAST', wire.key) : port(wire.from, 'EAST', wire.bundle)],
    targets: [wire.reversed ? port(wire.from, 'WEST', wire.bundle) : port(wire.to, 'WEST', wire.key)],
  }));
  return {
    id: 'map',
    layoutOptions: {
      ...OPTIONS,
      ...(wires.length > MOST_WIRES_PLACED_WITH_CARE && { 'elk.layered.nodePlacement.strategy': 'BRANDES_KOEPF' }),
    },
    children: blocks.map(({ key, width, height, below }) => ({
      id: key,
      width,
      height,
      ports: [...(ports.get(key)?.values() ?? [])],
      labels: [
        { text: '_', width, height: below, layoutOptions: { 'elk.nodeLabels.placement': 'OUTSIDE V_BOTTOM H_CENTER' } },
      ],
      layoutOptions: {
        'elk.portConstraints': 'FIXED_SIDE',
        'elk.alignment': 'LEFT',
      },
    })),
    edges,
  };
}

/** Widens each card to the widest in its column. ELK has kept that room free already. */
function evenColumns(boxes: Iterable<Box>): void {
  for (const column of groupBy(boxes, ({ x }) => Math.round(x)).values()) {
    const width = Math.max(...column.map((box) => box.width));
    for (const box of column) box.width = width;
  }
}
