// An Argo CD Application, rendered as its repository server does.
import { isHook } from '@/lib/k8s/declaration';
import { Field } from '@/lib/k8s/field';
import { idOf, kindKeyOf } from '@/lib/k8s/identity';
import { isRecord, own, type JsonObject } from '@/lib/k8s/json';
import { ARGO_APPLICATION } from '@/lib/k8s/kind-keys';
import { isChart } from '@/server/sources/desired/helm/chart-files';
import { renderChart } from '@/server/sources/desired/helm/template';
import { mergedValues } from '@/server/sources/desired/helm/values';
import { build } from '@/server/sources/desired/kustomize/build';
import { withCommonEdits } from '@/server/sources/desired/kustomize/edits';
import { kustomizationIn } from '@/server/sources/desired/kustomize/kustomization-files';
import {
  commitIn,
  OTHER_SOURCE,
  type Deployer,
  type Pointer,
  type Release,
} from '@/server/sources/desired/render/deployer';
import { NotComparable, RenderError } from '@/server/sources/desired/render/errors';
import { diskTree, type FileTree } from '@/server/sources/desired/render/file-tree';
import type { Cluster } from '@/server/sources/desired/render/inputs';
import { fromRoot } from '@/server/sources/desired/render/paths';
import { placeholder } from '@/server/sources/desired/render/placeholders';
import type { RawOutput, RenderContext } from '@/server/sources/desired/render/rendered';
import { repositoryOf } from '@/server/sources/desired/render/repository-url';
import { documentIn, partOf, type Written } from '@/server/sources/desired/render/written';
import { readDirectory } from './directory';
import { chartRequest } from './helm-settings';
import { withArgoEdits } from './kustomize-settings';
import { trackingOf, withTracking } from './tracking';

/** One source of an Application, with everything needed to render it. */
type Job = { release: Release; index: number; instance: string; written: Written[]; context: RenderContext };

const TOOLS = ['plugin', 'helm', 'kustomize', 'directory'] as const;
const REMOTE_CHART = 'a remote chart is not fetched';

export const argoApplication: Deployer = {
  kind: ARGO_APPLICATION,

  pointers: ({ spec }) =>
    sourcesOf(spec).flatMap((source): Pointer[] => {
      const values = source.get('helm', 'valueFiles').strings.flatMap((entry) => {
        const [, ref, path = ''] = /^\$([\w-]+)\/(.*)$/.exec(entry) ?? [];
        const holder = sourcesOf(spec).find((other) => ref !== undefined && other.get('ref').string === ref);
        return holder ? pointerTo(holder, path) : [];
      });
      return [
        ...(hasManifests(source) && !source.get('chart').string
          ? [pointerTo(source, source.get('path').string ?? '')]
          : []),
        ...values,
      ];
    }),

  targetNamespace: ({ spec }) => spec.get('destination', 'namespace').string,

  whyElsewhere: ({ spec }) =>
    sourcesOf(spec).some((source) => source.get('chart').string)
      ? { reason: REMOTE_CHART, level: 'uncompared' }
      : OTHER_SOURCE,

  async render(release, written, context) {
    const { id, spec } = release;
    const tracking = context.inputs.ask((cluster) => trackingOf(id, cluster));
    const outputs: RawOutput[] = [];
    for (const [index, source] of sourcesOf(spec).entries()) {
      if (!hasManifests(source)) continue;
      const place = spec.get('sources').items().length > 0 ? ['sources', index] : ['source'];
      const job = {
        release,
        index,
        instance: tracking.instance,
        written: written.map((each) => partOf(each, 'spec', ...place)),
        context,
      };
      outputs.push(await renderSource(source, job).catch(leftOut));
    }
    const destination = spec.get('destination', 'namespace').string;
    const objects = outputs
      .flatMap((output) => output.objects)
      .filter(({ object }) => !isHook(new Field(object)))
      .map((raw) => {
        const { apiVersion, kind, metadata } = raw.object;
        const isNamespaced = context.inputs.ask((cluster) => cluster.isNamespaced(kindKeyOf(apiVersion, kind)));
        const namespace = isNamespaced ? metadata.namespace || destination : undefined;
        return { ...raw, object: withTracking(raw.object, tracking, namespace) };
      });
    return {
      // If two sources produce the same object, the last one wins.
      objects: [
        ...new Map(
          objects.map((raw) => [
            idOf({ ...raw.object, metadata: { namespace: destination, ...raw.object.metadata } }),
            raw,
          ]),
        ).values(),
      ],
      leftOut: outputs.flatMap((output) => output.leftOut),
      problems: outputs.flatMap((output) => output.problems ?? []),
    };
  },

  deployedCommits: (release, cluster) =>
    sourcesOf(release.spec).flatMap((source, index) =>
      cluster.rootOf(pointerTo(source, '').source) === undefined
        ? []
        : commitIn(deployedRevision(release, index, cluster)),
    ),
};

export function sourcesOf(spec: Field): Field[] {
  const several = spec.get('sources').items();
  return several.length > 0 ? several : [spec.get('source')].filter(({ exists }) => exists);
}

/** A source with a `ref` and no path only provides values files to the other sources. */
function hasManifests(source: Field): boolean {
  const { ref, path, chart } = source.stringMap;
  return !ref || Boolean(path) || Boolean(chart);
}

export function pointerTo(source: Field, path: string): Pointer {
  const repository = repositoryOf(source.get('repoURL').string ?? '');
  return { source: repository, repository, path: fromRoot(path), branch: source.get('targetRevision').string };
}

/** `status.sync` holds the revision that Argo CD compared, which is the deployed one only while the app is in sync. */
function deployedRevision({ id }: Release, index: number, cluster: Cluster): string | undefined {
  const status = new Field(cluster.live(id)).get('status');
  const isSynced = status.get('sync', 'status').string === 'Synced';
  const applied = [status.get('history').items().at(-1), status.get('operationState', 'syncResult')];
  return [...(isSynced ? [] : applied), status.get('sync')]
    .map((entry) => entry?.get('revisions').strings[index] ?? entry?.get('revision').string)
    .find((revision) => revision !== undefined);
}

/** Turns one source's error into a note, so that the other sources are still compared. */
function leftOut(error: unknown): RawOutput {
  if (!(error instanceof NotComparable)) throw error;
  return { objects: [], leftOut: [{ reason: error.message, level: 'uncompared' }] };
}

function treeOf(source: Field, { inputs, bounds }: RenderContext): FileTree {
  const root = inputs.ask((cluster) => cluster.rootOf(pointerTo(source, '').source));
  if (root === undefined) throw new NotComparable('one of its sources is not this checkout');
  return diskTree(root, bounds, inputs);
}

async function renderSource(stated: Field, job: Job): Promise<RawOutput> {
  const { context } = job;
  if (stated.get('chart').string) throw new NotComparable(REMOTE_CHART);
  const tree = treeOf(stated, context);
  const folder = fromRoot(stated.get('path').string ?? '');
  if (!tree.isFolder(folder)) throw new RenderError(`its path ${folder} is not in the checkout`);
  const overrides = ['.argocd-source.yaml', `.argocd-source-${job.instance}.yaml`]
    .flatMap((name) => tree.file(fromRoot(folder, name)) ?? [])
    .map(documentIn);
  const output = await renderWith(overrides, stated, tree, folder, job);
  const files = overrides.map(({ file }) => file);
  return { ...output, objects: output.objects.map((raw) => ({ ...raw, inputs: [...raw.inputs, ...files] })) };
}

/** `overrides` are the folder's `.argocd-source` files, which are merged over the source's own settings. */
async function renderWith(
  overrides: readonly Written[],
  stated: Field,
  tree: FileTree,
  folder: string,
  job: Job,
): Promise<RawOutput> {
  const { release, context } = job;
  const source = new Field(
    [stated, ...overrides].map(({ value }): JsonObject => (isRecord(value) ? value : {})).reduce(mergedValues),
  );
  const expand = (text: string): string => expanded(text, stated, job);
  const detected = detectedTool(tree, folder, job);
  const tool = TOOLS.find((each) => source.get(each).exists) ?? detected;
  const settings = source.get(tool);
  const written = [...overrides.toReversed(), ...job.written].map((each) => partOf(each, tool));

  if (tool === 'plugin') throw new NotComparable('a config management plugin is not run');
  if (tool === 'directory') return readDirectory(tree, folder, settings);
  if (tool === 'kustomize') {
    const edit = (kustomization: JsonObject | undefined): JsonObject => {
      if (kustomization === undefined) throw new RenderError(`${folder} holds no kustomization`);
      return withArgoEdits(withCommonEdits(kustomization, settings, tree, folder), settings, expand);
    };
    return build({ tree, folder, edit, settings: written }, context.program);
  }
  const referenced = (ref: string): FileTree | undefined => {
    const holder = sourcesOf(release.spec).find((other) => other.get('ref').string === ref);
    return holder && treeOf(holder, context);
  };
  const destination = release.spec.get('destination', 'namespace').string ?? 'default';
  return renderChart(
    chartRequest({ tree, folder, settings, written, referenced, expand }, release.name, destination),
    context,
  );
}

/** Only the Application's status shows that a plugin handles the folder. A kustomization wins over a chart. */
function detectedTool(tree: FileTree, folder: string, { release, index, context }: Job): (typeof TOOLS)[number] {
  const isPlugin = context.inputs.ask((cluster) => {
    const status = new Field(cluster.live(release.id)).get('status');
    return (status.get('sourceTypes').strings[index] ?? status.get('sourceType').string) === 'Plugin';
  });
  if (isPlugin) return 'plugin';
  if (kustomizationIn(tree, folder) !== undefined) return 'kustomize';
  return isChart(tree, folder) ? 'helm' : 'directory';
}

/** Fills in the build environment. Any other variable is empty, and `$$` is a dollar. */
function expanded(text: string, source: Field, { release, index, instance, context }: Job): string {
  const revision = (length?: number) => (): string =>
    context.inputs.ask((cluster) => deployedRevision(release, index, cluster))?.slice(0, length) ??
    placeholder('unresolved');
  const variables: Record<string, () => string | undefined> = {
    ARGOCD_APP_NAME: () => instance,
    ARGOCD_APP_NAMESPACE: () => release.spec.get('destination', 'namespace').string,
    ARGOCD_APP_PROJECT_NAME: () => release.spec.get('project').string,
    ARGOCD_APP_REVISION: revision(),
    ARGOCD_APP_REVISION_SHORT: revision(7),
    ARGOCD_APP_REVISION_SHORT_8: revision(8),
    ARGOCD_APP_SOURCE_PATH: () => source.get('path').string,
    ARGOCD_APP_SOURCE_REPO_URL: () => source.get('repoURL').string,
    ARGOCD_APP_SOURCE_TARGET_REVISION: () => source.get('targetRevision').string,
  };
  return text.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (whole, braced?: string, bare?: string) =>
    whole === '$$' ? '$' : (own(variables, braced ?? bare ?? '')?.() ?? ''),
  );
}
