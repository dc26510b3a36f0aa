import { basename, dirname, join, sep } from 'node:path';
import { unique } from '@/lib/k8s/collections';
import { counted, listed } from '@/lib/k8s/text';
import { decodeText } from '@/server/platform/text/decode-text';
import type { Input, InputFile } from './input-files';

export const CHART_FILE = 'Chart.yaml';

/** A chart's templates are not valid YAML until Helm renders them, so they are skipped and reported once. */
export function withoutTemplates(all: readonly InputFile[]): Input {
  const charts = all.filter(({ path }) => basename(path) === CHART_FILE).map(({ path }) => dirname(path));
  const chartOf = ({ path, named, content }: InputFile): string | undefined => {
    const chart = charts.find((folder) => path.startsWith(join(folder, 'templates') + sep));
    return chart !== undefined && !named && decodeText(content).includes('{{') ? chart : undefined;
  };
  const owners = all.map(chartOf);
  const skipped = owners.filter((chart) => chart !== undefined);
  const files = all.filter((_, index) => owners[index] === undefined);
  const [first] = skipped;
  if (first === undefined) return { files, problems: [] };
  const what = `${counted(skipped.length, 'Helm template')} in ${listed(unique(skipped))}`;
  return {
    files,
    problems: [{ message: `Passed over ${what}. To see a chart: helm template ${first} | driftmap --from -` }],
  };
}
