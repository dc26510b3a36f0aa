import { Command } from 'commander';
import { diagramOfGraph } from '@/lib/export/diagram';
import { toDot } from '@/lib/export/dot';
import { toMermaid } from '@/lib/export/mermaid';
import { withBrokenCalls } from '@/lib/views/map/broken-calls';
import { unfoldedGraph, type UnfoldedGraph } from '@/lib/views/unfolded-graph';
import { print } from '@/server/platform/log';
import { outputOption } from './output-option';
import { readOnce, requireObjects } from './read-once';
import { withSourceOptions, type SourceOptions } from './source-options';

const FORMATS = {
  json: (graph: UnfoldedGraph): string => JSON.stringify(graph, undefined, 2),
  dot: (graph: UnfoldedGraph): string => toDot(diagramOfGraph(graph)),
  mermaid: (graph: UnfoldedGraph): string => toMermaid(diagramOfGraph(graph)),
};

export function graphCommand(): Command {
  return withSourceOptions(new Command('graph'))
    .description('print every object and every edge')
    .addOption(outputOption(Object.keys(FORMATS)))
    .action(async (options: SourceOptions & { output: keyof typeof FORMATS }) => {
      const db = requireObjects(await readOnce(options));
      const whole = unfoldedGraph(db, options.namespace ?? []);
      // Only the diagrams show broken calls. The JSON must match /api/v1/graph, which leaves findings out.
      const graph = options.output === 'json' ? whole : withBrokenCalls(db, whole);
      print(FORMATS[options.output](graph).trimEnd());
    });
}
