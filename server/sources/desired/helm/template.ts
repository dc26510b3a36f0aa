import { join, posix } from 'node:path';
import { getOrCreate } from '@/lib/k8s/collections';
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import type { JsonObject } from '@/lib/k8s/json';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import type { FileTree } from '@/server/sources/desired/render/file-tree';
import { causeIn, placeholder, withOtherPlaceholders } from '@/server/sources/desired/render/placeholders';
import {
  manifestsIn,
  withMetadata,
  type RawOutput,
  type RenderContext,
} from '@/server/sources/desired/render/rendered';
import { runStaged, type StagedFiles } from '@/server/sources/desired/render/staging';
import { documentIn, documentsIn, partOf, textOf, type Written } from '@/server/sources/desired/render/written';
import { CHART_FILE } from '@/server/sources/files/charts';
import { chartFiles } from './chart-files';
import { chartOrigins } from './origins';
import { atAnotherTime, callersOfLookup, mayBeUnstable, withoutDifferences } from './unstable';

export type ChartRequest = {
  tree: FileTree;
  folder: string;
  release: string;
  namespace: string;
  /** Real paths, lowest precedence first. */
  valueFiles: string[];
  /** The values files replace the chart's own values.yaml. */
  replacesDefaults?: boolean;
  values?: JsonObject;
  /** `--set` and `--set-string`, each with its `name=value`. */
  parameters?: [flag: string, pair: string][];
  fileParameters?: { name: string; file: string }[];
  /** Where the repository declares `values` and `parameters`, highest precedence first. */
  written?: Written[];
  chartVersion?: string;
  kubeVersion?: string;
  apiVersions?: string[];
  /**
   * False for Argo CD, which runs `helm template` too. A real Helm install can use `lookup`, counts revisions and adds
   * labels.
   */
  isInstalledByHelm: boolean;
  includesCrds?: boolean;
};

type Output = { object: KubeObject; template: string }[];

const HOME = 'chart';
/** Helm overwrites this label, whatever the chart says. */
const MANAGED_BY = 'app.kubernetes.io/managed-by';
const TEMPLATE = /(^|\/)templates\//;

export async function renderChart(request: ChartRequest, context: RenderContext): Promise<RawOutput> {
  const files = stagedFor(request);
  const templates = new Map(
    [...files].flatMap(([path, { file }]) => (TEMPLATE.test(path) && file ? [[path, textOf(file)] as const] : [])),
  );
  const first = await template(request, files, context);
  const stable = await withoutUnstable(first, request, files, templates, context);

  const chart = files.get(`${HOME}/${CHART_FILE}`)?.file ?? '';
  const given = [...(request.written ?? []), ...request.valueFiles.toReversed().flatMap((file) => documentsIn(file))];
  const byChart = new Map<string, Written[]>();
  /** Highest precedence first. A subchart gets the section of its parent's values that has its name. */
  const valuesOf = (folder: string): Written[] =>
    getOrCreate(byChart, folder, () => {
      const defaults = files.get(`${folder}/values.yaml`)?.file;
      const [, parent, name = ''] = /^(.*)\/charts\/([^/]+)$/.exec(folder) ?? [];
      const inherited = parent === undefined ? given : valuesOf(parent).map((each) => partOf(each, name));
      return [...inherited, ...(defaults === undefined ? [] : documentsIn(defaults))];
    });
  const shared = [...files].flatMap(([path, { file }]) =>
    file && !(TEMPLATE.test(path) && /\.ya?ml$/.test(path)) ? file : [],
  );
  const callers = request.isInstalledByHelm ? callersOfLookup(templates) : new Set();
  const objects = stable.map(({ object, template: path }) => {
    const file = files.get(path)?.file;
    const text = file === undefined ? '' : textOf(file);
    const values = valuesOf(path.replace(/\/templates\/.*/, ''));
    const origins = file === undefined ? [] : chartOrigins(object, { file, text }, values);
    // A checksum annotation is computed from another template.
    const included = text.includes('.Template.BasePath')
      ? [...files.values()].flatMap((each) => each.file ?? [])
      : shared;
    const isLabelled = request.isInstalledByHelm && new Field(object).get('metadata', 'labels', MANAGED_BY).exists;
    return {
      object: isLabelled ? withMetadata(object, { labels: { [MANAGED_BY]: 'Helm' } }) : object,
      file: chart,
      origins,
      inputs: [file ?? chart, ...included, ...origins.map((origin) => origin.file)],
      // A packaged chart's templates are not read, so assume that its Secrets call `lookup`, as they often do.
      usesLookup: callers.has(path) || (request.isInstalledByHelm && file === undefined && object.kind === 'Secret'),
    };
  });
  const reason = 'the chart does not give the same objects at each render';
  return { objects, leftOut: stable.length < first.length ? [{ reason, level: 'uncompared' }] : [] };
}

function stagedFor({
  tree,
  folder,
  valueFiles,
  fileParameters = [],
  replacesDefaults,
  chartVersion,
}: ChartRequest): StagedFiles {
  const files = chartFiles(tree, folder, HOME);
  if (replacesDefaults) files.delete(`${HOME}/values.yaml`);
  const file = files.get(`${HOME}/${CHART_FILE}`)?.file;
  if (chartVersion !== undefined && file !== undefined) {
    const text = JSON.stringify({ ...(documentIn(file).value as JsonObject), version: chartVersion });
    files.set(`${HOME}/${CHART_FILE}`, { file, text });
  }
  for (const [index, each] of [...valueFiles, ...fileParameters.map((parameter) => parameter.file)].entries()) {
    files.set(givenFile(index, each), { file: each });
  }
  return files;
}

/** Helm splits a flag's value at commas. */
function givenFile(index: number, file: string): string {
  return `values/${index}/${posix.basename(file).replace(/[^\w.-]/g, '_')}`;
}

async function withoutUnstable(
  first: Output,
  request: ChartRequest,
  files: StagedFiles,
  templates: ReadonlyMap<string, string>,
  context: RenderContext,
): Promise<Output> {
  const { values = {}, parameters = [] } = request;
  const cause = causeIn(JSON.stringify([values, parameters]));
  if (cause === undefined && !hasPackedChart(files) && ![...templates.values()].some(mayBeUnstable)) return first;
  const later = new Map(files);
  for (const [path, text] of templates)
    if (atAnotherTime(text) !== text) later.set(path, { text: atAnotherTime(text) });
  const other = { ...request, ...withOtherPlaceholders({ values, parameters }) };
  // A chart may refuse an upgrade that finds none of its earlier passwords.
  const second = await template(other, later, context, request.isInstalledByHelm).catch(() =>
    template(other, later, context),
  );
  const byId = new Map(second.map(({ object }) => [idOf(object), object]));
  return first.flatMap((each) => {
    const twin = byId.get(idOf(each.object));
    const object = twin && (withoutDifferences(each.object, twin, placeholder(cause ?? 'generated')) as KubeObject);
    return object ? { ...each, object } : [];
  });
}

function hasPackedChart(files: StagedFiles): boolean {
  return [...files.keys()].some((path) => path.endsWith('.tgz'));
}

async function template(
  request: ChartRequest,
  files: StagedFiles,
  { inputs, program }: RenderContext,
  isUpgrade = false,
): Promise<Output> {
  const { release, namespace, valueFiles, values = {}, parameters = [], fileParameters = [] } = request;
  const served = inputs.ask((cluster) => cluster.capabilities());
  const { kubeVersion = served.kubeVersion, apiVersions = served.apiVersions } = request;
  // A packaged chart's schema may refer to a remote schema, and a placeholder may fail validation.
  const skipsSchema = hasPackedChart(files) || causeIn(JSON.stringify([values, parameters])) !== undefined;
  const args = (staging: string): string[] => [
    'template',
    `--namespace=${namespace}`,
    ...valueFiles.map((file, index) => `--values=${join(staging, givenFile(index, file))}`),
    '--values=-',
    ...parameters.map(([flag, pair]) => `${flag}=${pair}`),
    ...fileParameters.map(
      ({ name, file }, index) =>
        `--set-file=${name.replace(/[,=]/g, '\\$&')}=${join(staging, givenFile(valueFiles.length + index, file))}`,
    ),
    ...(kubeVersion === undefined ? [] : [`--kube-version=${kubeVersion}`]),
    ...apiVersions.map((version) => `--api-versions=${version}`),
    ...(request.includesCrds ? ['--include-crds'] : []),
    ...(skipsSchema ? ['--skip-schema-validation'] : []),
    ...(isUpgrade ? ['--is-upgrade'] : []),
    ...['--', release, join(staging, HOME)],
  ];
  // Points Helm's environment at an empty folder, so that it finds no plugins, repositories or cluster.
  const env = (staging: string): Record<string, string> =>
    Object.fromEntries(
      ['HELM_PLUGINS', 'HELM_CONFIG_HOME', 'HELM_CACHE_HOME', 'HELM_DATA_HOME', 'KUBECONFIG'].map((name) => [
        name,
        join(staging, 'none', name),
      ]),
    );
  const output = await runStaged(files, [{ program: 'helm', args, env, input: JSON.stringify(values) }], program).catch(
    (error: unknown) => {
      const isUnfetched = error instanceof RenderError && error.message.includes('missing in charts/');
      throw isUnfetched
        ? new NotComparable("a chart's dependency is not in its charts folder, and is not fetched")
        : error;
    },
  );
  if (output === undefined) throw new RenderError('a chart needs helm, which is not on PATH', 'Install Helm 3 or 4.');
  return objectsIn(output);
}

/** Skips hooks, which are recreated for each release and which neither Argo CD nor Flux compares. */
function objectsIn(output: string): Output {
  return output.split(/^(?=# Source: )/m).flatMap((text) => {
    const path = /^# Source: [^/\n]+(.*)/.exec(text)?.[1] ?? '';
    const { manifests, problems } = manifestsIn('', text);
    const cause = manifests.length === 0 ? problems[0]?.message.replace(/^:\d+: |\.$/g, '') : undefined;
    if (cause !== undefined) throw new RenderError(`in what ${path.slice(1)} gives, ${cause}`);
    return manifests.flatMap(({ object }) => (isHook(new Field(object)) ? [] : { object, template: HOME + path }));
  });
}
