import type { ShapeName } from './cluster/shapes';

type Figure = { title: string; most?: number | Partial<Record<ShapeName, number>>; digits?: number };

/** Every figure, in the order of the report, with its target. */
const FIGURES = {
  objects: { title: 'Objects' },
  floorList: { title: 'Bare list (s)', digits: 1 },
  sync: { title: 'Start to ready, with all findings (s)', digits: 1 },
  syncRatio: { title: 'That, in bare lists', most: { 30000: 2, 150000: 2, census: 3 }, digits: 2 },
  syncCpu: { title: 'CPU until then (s)', digits: 1 },
  written: { title: 'Start to history written (s)', digits: 1 },
  writtenCpu: { title: 'CPU until history written (s)', digits: 1 },
  firstScreen: { title: 'Start to first map (s)', most: 2.5, digits: 1 },
  restart: { title: 'Restart to a drawn namespace (s)', digits: 1 },
  restartRatio: { title: 'That restart, in bare lists', most: 0.5, digits: 2 },
  k9s: { title: 'k9s: start to all pods (s)', digits: 1 },
  k9sRss: { title: 'k9s: RSS then (MB)' },
  slowCore: { title: 'Core kinds listed, slow link and 429s (s)', digits: 1 },
  slowAll: { title: 'All kinds listed, slow link and 429s (s)', digits: 1 },
  rss: { title: 'RSS once synced (MB)', most: { 30000: 500, census: 500, 150000: 1000 } },
  serverHeap: { title: 'Heap once synced, all threads (MB)', digits: 1 },
  external: { title: 'Buffers outside that heap (MB)', digits: 1 },
  threads: { title: 'JavaScript threads' },
  miscounted: { title: 'Totals that differ from the API server', most: 0 },
  clicks: { title: 'Clicks to one failing pod', most: 3 },
  coldPage: { title: 'Slowest page, cold (ms)', most: 1500 },
  navigation: { title: 'Slowest page, on navigation (ms)', most: 300 },
  firstPreview: { title: 'Preview of one manifest, the first (ms)' },
  preview: { title: 'Preview of one manifest, the slowest of ten more (ms)', most: 300 },
  besideImpact: { title: 'Longest small request beside an impact (ms)', most: 250 },
  besideReport: { title: 'The same beside the report (ms)', most: 250 },
  besideRewind: { title: 'The same beside a rewind (ms)', most: 250 },
  search: { title: 'Slowest search (ms)', most: 100 },
  heap: { title: 'Browser heap (MB)', most: 100 },
  floorWatch: { title: 'Write to bare watch, median (ms)' },
  latencyMedian: { title: 'Write to DOM above that, median (ms)', most: 50 },
  latencyP95: { title: 'Write to DOM above that, p95 (ms)', most: 150 },
  oneStream: { title: 'Write to stream, 1 open, p95 (ms)' },
  manyStreams: { title: 'Write to stream, 100 open, p95 (ms)' },
  streamsRatio: { title: '100 streams against 1', most: 2, digits: 2 },
  churnMinutes: { title: 'Churn: minutes', digits: 1 },
  churnRate: { title: 'Churn: changes a second' },
  churnFloor: { title: 'Churn: write to bare watch, p95 (ms)' },
  churnLatency: { title: 'Churn: write to DOM above that, p95 (ms)', most: 500 },
  backlog: { title: 'Churn: the same for its last write (ms)', most: 500 },
  health: { title: 'Churn: longest /healthz (ms)', most: 250 },
  running: { title: 'Churn: engine thread running (%)' },
  waiting: { title: 'Churn: engine thread waiting for a core (%)' },
  work: { title: 'Churn: CPU per change (ms)', digits: 2 },
  workRatio: { title: 'That, against 3,000 pods', most: 2, digits: 2 },
  rssLate: { title: 'Churn: RSS in its last quarter (MB)' },
  rssGrowth: { title: 'That, above the second quarter (%)', most: 5, digits: 1 },
  rssPeak: { title: 'RSS, the most at any time (MB)' },
  rewind: { title: 'Rewinding one namespace (ms)', most: 500 },
  wholeRewind: { title: 'Rewinding the whole cluster (ms)', most: 3000 },
  postgresWritten: { title: 'PostgreSQL: start to history written (s)', digits: 1 },
  postgresRate: { title: 'PostgreSQL: changes a second' },
  postgresStored: { title: 'PostgreSQL: rows stored, against changes made (%)', digits: 1 },
  postgresLag: { title: 'PostgreSQL: history behind, the most (ms)', most: 3000 },
  postgresBacklog: { title: 'PostgreSQL: last write to its commit (ms)', most: 3000 },
  postgresGaps: { title: 'PostgreSQL: gaps from writing', most: 0 },
  postgresStale: { title: 'PostgreSQL: watches that broke meanwhile' },
  postgresWork: { title: "PostgreSQL: Driftmap's CPU per change (ms)", digits: 2 },
} satisfies Record<string, Figure>;

export type Figures = Partial<Record<keyof typeof FIGURES, number>>;

/** The figures of one build on one cluster. `command` is absent for this checkout's build. */
export type Column = { shape: ShapeName; command?: string; figures: Figures };

export function titleOf({ shape, command }: Column): string {
  return command === undefined ? shape : `${shape}, ${command}`;
}

/** A Markdown table. A figure that misses its target is bold. */
export function tableOf(columns: readonly Column[]): string {
  const titles = columns.map(titleOf);
  const rows = Object.entries<Figure>(FIGURES).flatMap(([name, { title, most, digits = 0 }]) => {
    const cells = columns.map(({ shape, figures }) => {
      const value = figures[name as keyof Figures];
      const text = value?.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
      const limit = (typeof most === 'object' ? most[shape] : most) ?? Infinity;
      return value === undefined || value <= limit ? (text ?? '') : `**${text ?? ''}**`;
    });
    const target = typeof most === 'object' ? [...new Set(Object.values(most))].join(', ') : most?.toString();
    return cells.some(Boolean) ? [[title, target ?? '', ...cells]] : [];
  });
  const lines = [['Measure', 'At most', ...titles], [':--', '--:', ...titles.map(() => '--:')], ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
