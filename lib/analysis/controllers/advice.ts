// Writes the advice on where to change an object so that the change lasts.
import { gitOpsName, type GitOpsStatus } from '@/lib/analysis/releases/gitops';
import { nameWithKind } from '@/lib/k8s/identity';
import { own } from '@/lib/k8s/json';
import { listed } from '@/lib/k8s/text';
import type { Node } from '@/lib/k8s/wire';
import type { DesiredSource } from './desired-source';

/** Advice, by kind, for the objects that Kubernetes creates without an owner reference and keeps updating. */
const MADE_BY_KUBERNETES: Record<string, (it: string, top: Node) => string> = {
  Node: (it) => `Change ${it} directly. The edit lasts until the Node is replaced.`,
  PersistentVolumeClaim: (it) => `Change ${it} directly: a claim template is used only to create it.`,
  Endpoints: (it, { name }) => `Change Service ${name} or its pods: Kubernetes derives ${it} from them.`,
  ClusterRole: (it) => `Add a ClusterRole of your own: Kubernetes puts back the rules of ${it}.`,
};

export function titleOf(source: DesiredSource): string {
  switch (source.type) {
    case 'gitops': {
      const revision = source.revision?.replace(/\b([\da-f]{7})[\da-f]{33,}$/, '$1');
      const urls = source.sources.flatMap(({ url }) => url?.replace(/^\w+:\/\/|\.git$/g, '') ?? []);
      if (urls.length === 0) return gitOpsName(source);
      return `${listed(urls)}${revision === undefined ? '' : ` at ${revision}`}`;
    }
    case 'helm':
      return `Helm release ${source.release}${source.revision === undefined ? '' : `, revision ${source.revision}`}`;
    case 'file':
      return `${source.file}:${source.line}`;
    case 'tool':
      return source.applied && source.manager.startsWith('kubectl') ? 'kubectl apply' : source.manager;
    case 'controller':
    case 'program':
      return source.name;
    case 'node':
      return `A manifest on Node ${source.node}`;
    case 'manifest':
      return 'The manifests that were read';
    case 'unseen':
      return 'Source not known';
    case 'nobody':
      return 'Nobody';
  }
}

/** `links` runs from the top owner to the object. `scaler` names an autoscaler of either end. */
export function adviceFor(source: DesiredSource, links: readonly Node[], scaler: string | undefined): string {
  const [top, self] = [links[0], links.at(-1)];
  if (top === undefined || self === undefined) return '';
  const owner = nameWithKind(top.id);
  if (top.presence === 'missing') return `Its owner, ${owner}, is gone, so nothing puts back an edit here.`;
  if (top.presence !== 'present') return `Change ${owner}, which controls it and cannot be seen from here.`;
  const it = top === self ? 'it' : `that ${top.kind}`;
  const exception = source.type === 'controller' && source.isBuiltIn ? own(MADE_BY_KUBERNETES, top.kind) : undefined;
  return [
    ...(top === self ? [] : [`This ${self.kind} follows ${owner}.`]),
    exception?.(it, top) ?? whereToChange(source, it),
    ...(scaler === undefined ? [] : [`${scaler} sets the number of replicas.`]),
  ].join(' ');
}

function whereToChange(source: DesiredSource, it: string): string {
  switch (source.type) {
    case 'gitops': {
      const when = source.selfHeals ? 'undoes an edit in the cluster' : 'overwrites an edit when it next applies';
      return `Change ${it} in ${placeIn(source)}: ${source.tool} ${when}.`;
    }
    case 'helm':
      return `Change ${it} in the chart or values of Helm release ${source.release}, and upgrade: an upgrade may overwrite an edit in the cluster.`;
    case 'file':
      return `Change ${it} in ${source.file} at line ${source.line}, and apply that.`;
    case 'tool':
      return source.applied
        ? `Change ${it} in the manifest that was applied with ${source.manager.replace(/^kubectl.*/, 'kubectl')}: an edit in the cluster lasts until the next apply.`
        : `Change ${it} directly: it was made with ${source.manager}, and no declaration of it is known.`;
    case 'controller':
      return source.isBuiltIn
        ? `Kubernetes keeps ${it} (${source.name}), and may overwrite an edit.`
        : `Change ${it} where ${source.name} gets its settings: it wrote the spec, and may write it again.`;
    case 'program':
      return `A program called ${source.name} wrote ${it}. If that still runs, change its settings; if not, change ${it} directly.`;
    case 'node':
      return `Change its manifest on Node ${source.node}: it is a static pod, and this is only its mirror.`;
    case 'manifest':
      return `Change ${it} in the manifest that it was read from.`;
    case 'unseen':
      return `Nothing shows where ${it} is declared, as it has no managedFields.`;
    case 'nobody':
      return `Change ${it} directly: nothing declares it.`;
  }
}

function placeIn(gitOps: GitOpsStatus): string {
  const { kind, sources } = gitOps;
  const name = gitOpsName(gitOps);
  if (kind === 'HelmRelease') return `the values of ${name}, or its chart`;
  const [first] = sources;
  if (first?.url === undefined || sources.length > 1) return `the source of ${name}`;
  if (first.chart !== undefined) return `the values of ${name}, or its chart ${first.chart}`;
  const within = [first.path, first.targetRevision && `on ${first.targetRevision}`].filter(Boolean).join(' ');
  return within === '' ? first.url : `${first.url} (${within})`;
}
