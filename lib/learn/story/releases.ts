import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ReleaseSource } from '@/lib/analysis/releases/gitops';
import { memberEdges } from '@/lib/analysis/releases/membership';
import { groupBy } from '@/lib/k8s/collections';
import { isOfKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import { HELM_RELEASE } from '@/lib/k8s/kind-keys';
import { compareText, counted, shortRevision } from '@/lib/k8s/text';
import { Chooser } from '@/lib/learn/categories/choose';
import type { StepPlace, Walkthrough } from '@/lib/learn/model';
import { agree, called, code, link, paragraph, placed, say, series, type Words } from '@/lib/learn/telling/words';
import { runsPods } from '@/lib/store/family';
import { caveatsOf, releasesIn, unreleasedIn, type Release } from '@/lib/views/releases/releases';
import { stepOf, type Scene, type Setting } from './scene';

const NO_RELEASE = 'No release of Helm, Argo CD or Flux can be seen here.';
const MOST_CARDS = 10;
const RELEASES_PAGE = { link: '/releases', label: 'Releases page' };

const SCENES: Scene[] = [
  {
    key: 'release',
    title: 'A release deploys a set of objects',
    idea: 'Few objects are made one by one. A tool applies a whole set from files, and keeps track of it. Driftmap calls such a set a *release*, and its objects *members*.',
    otherwise: NO_RELEASE,
    example: (setting) => {
      const found = releaseFor(setting);
      if (found === undefined) return undefined;
      const { db } = setting;
      const tools = [...groupBy(ownReleases(db, []), ({ tool }) => tool)].sort(([a], [b]) => compareText(a, b));
      const counts = tools.map(([tool, { length }]) => counted(length, `${tool} release`));
      const { id } = found.node;
      const workloads = membersOf(db, id).filter((member) => runsPods(db.topology, member));
      return {
        text: [
          ...paragraph(say`Here you can see ${series(counts)}, all on the ${RELEASES_PAGE}.`, ...caveatsOf(db, [])),
          ...paragraph(
            found.cluster === undefined
              ? say`${placed(id)} has ${counted(found.members.total, 'member')}${workloads.length > 0 && say`, such as ${series(workloads.slice(0, 2).map(called))}`}.`
              : say`${placed(id)} deploys to another cluster, so its members are not here.`,
          ),
        ],
        place: membersMap(id),
        lit: [id],
      };
    },
  },
  {
    key: 'helm',
    title: 'Helm deploys when it is run',
    idea: 'Helm fills a *chart* of templates with *values*, and applies the result. Each install, upgrade or rollback is a numbered *revision*. Between two runs, nothing of Helm’s watches the cluster.',
    otherwise: 'No Helm release can be seen here.',
    example: (setting) => {
      const found = releaseFor(setting, ({ tool }) => tool === 'Helm');
      if (found === undefined) return undefined;
      const { node, revision, sync, sources } = found;
      return {
        text: paragraph(
          revision === undefined
            ? say`${placed(node.id)} is known from its members’ annotations. Its revisions are in Secrets that cannot be read here.`
            : say`${placed(node.id)} is at revision ${revision}${sources[0] && say` of ${sourceInWords(sources[0])}`}${sync !== undefined && say`, which Helm calls ${code(sync)}`}.`,
          troubleIn(found),
          revision !== undefined && say`${pageOf(node.id)} shows what its revisions changed.`,
        ),
        place: membersMap(node.id),
        lit: [node.id, ...membersOf(setting.db, node.id)],
      };
    },
  },
  {
    key: 'gitops',
    title: 'GitOps follows a repository',
    idea: 'With *GitOps*, a controller in the cluster, such as Argo CD or Flux, pulls the files from a repository and applies them. To deploy, you commit. To roll back, you revert.',
    otherwise: 'No release of Argo CD or Flux can be seen here.',
    example: (setting) => {
      const found = releaseFor(setting, ({ tool }) => tool !== 'Helm');
      if (found === undefined) return undefined;
      const { node, tool, sources, revision, sync } = found;
      return {
        text: paragraph(
          say`${tool}’s ${placed(node.id)} follows ${sources.length > 0 ? series(sources.map(sourceInWords), 2) : 'a source that cannot be seen here'}.`,
          revision !== undefined && say`It is at ${code(shortRevision(revision))}.`,
          sync !== undefined && say`${tool} reports it as ${code(sync)}.`,
          troubleIn(found),
        ),
        place: membersMap(node.id),
        lit: [node.id],
      };
    },
  },
  {
    key: 'edits',
    title: 'Whether an edit lasts',
    idea: 'A member that is edited in the cluster has *drifted* from its release. Some tools put it back by themselves. With others the edit stays until a later deploy overwrites it. Either way, make a lasting change in the files.',
    otherwise: NO_RELEASE,
    example: (setting) => {
      const found = releaseFor(setting);
      if (found === undefined) return undefined;
      const { node, tool, selfHeals, drifted } = found;
      return {
        text: paragraph(
          say`${tool} ${selfHeals ? 'undoes' : 'does not undo'} edits to the members of ${called(node.id)} by itself.`,
          drifted > 0
            ? say`${counted(drifted, 'member')} ${agree(drifted, 'has', 'have')} drifted: see the ${{ link: '/drift', label: 'Drift page' }}.`
            : 'Driftmap has found no drift in them.',
        ),
        place: membersMap(node.id),
        lit: [node.id],
      };
    },
  },
  {
    key: 'unreleased',
    title: 'What no release deploys',
    idea: 'The rest came from `kubectl`, a pipeline or the cluster’s installer. No tool in the cluster keeps track of it, so find out where its files are before you need them.',
    otherwise: 'No workload that can be seen here is known to be outside a release.',
    example: ({ db, namespace: chosen }) => {
      const namespace = new Chooser(db, chosen).namespace((name) => unreleasedIn(db, name).length > 0);
      if (namespace === undefined) return undefined;
      const loose = unreleasedIn(db, namespace);
      return {
        text: paragraph(
          say`In ${code(namespace)}, no release deploys ${series(loose.map(link), 3)}.`,
          say`The ${RELEASES_PAGE} lists all such workloads.`,
        ),
        place: { namespace },
        lit: loose.slice(0, 1),
      };
    },
  },
];

export const RELEASES: Walkthrough = {
  id: 'releases',
  title: 'How this gets deployed',
  summary: 'The releases of Helm, Argo CD and Flux: where they come from, what they hold, and whether an edit lasts.',
  steps: SCENES.map(stepOf),
};

/** A Flux HelmRelease stands for its Helm release too, as on the Releases page. */
function ownReleases(db: ClusterView, namespaces: string[]): Release[] {
  return releasesIn(db, namespaces).filter(({ node, parent }) => !parent || !isOfKind(node.id, HELM_RELEASE));
}

/** The largest release in the first namespace that has one. States are ignored, so that a step keeps its example. */
function releaseFor(
  { db, namespace }: Setting,
  isWanted: (each: Release) => boolean = () => true,
): Release | undefined {
  const all = ownReleases(db, []).filter(isWanted);
  const places = groupBy(
    all.flatMap((each) => [each.node.id, ...membersOf(db, each.node.id)].map((id) => ({ each, id }))),
    ({ id }) => parseId(id).namespace,
  );
  const home = new Chooser(db, namespace).namespace((name) => places.has(name));
  const candidates = home === undefined ? all : (places.get(home) ?? []).map(({ each }) => each);
  return candidates.sort((a, b) => b.members.total - a.members.total || compareText(a.node.id, b.node.id))[0];
}

/** Uses the highest card limit, since a release has an edge to every member and would otherwise be folded. */
function membersMap(release: ObjectId): StepPlace {
  return { release, limit: MOST_CARDS };
}

function membersOf({ topology }: ClusterView, release: ObjectId): ObjectId[] {
  return memberEdges(topology, release).flatMap(({ to }) => (isOfKind(to, HELM_RELEASE) ? [] : to));
}

function sourceInWords({ url, path, chart, targetRevision }: ReleaseSource): Words {
  const part =
    chart === undefined ? path !== undefined && say`the folder ${code(path)}` : say`the chart ${code(chart)}`;
  const place = url !== undefined && say`${part && ' in '}${code(url)}`;
  return say`${part || place ? say`${part}${place}` : 'its source'}${targetRevision !== undefined && say` at ${code(targetRevision)}`}`;
}

/** A GitOps tool's status says that it applied the files, not that they work, so check the members. */
function troubleIn({ members }: Release): string | false {
  const count = members.states.degraded ?? 0;
  return count > 0 && `${count} of its members ${agree(count, 'is', 'are')} degraded.`;
}

function pageOf(release: ObjectId): Words {
  return [{ link: `/releases?${new URLSearchParams({ release }).toString()}`, label: 'Its page' }];
}
