import { nodeLine } from '@/lib/export/tree-text';
import { fullName } from '@/lib/k8s/identity';
import { counted, listed, shortRevision } from '@/lib/k8s/text';
import type { Release } from '@/lib/views/releases/releases';
import { callsByNamespace, inPlace, namespaceArgument, requireNamespace } from '@/server/http/mcp/naming';
import { itemsOf } from '@/server/http/mcp/reply';
import { ask, tool } from '@/server/http/mcp/tool';

export const listReleases = tool({
  name: 'list_releases',
  title: 'What is deployed',
  description:
    'The Helm releases, Argo CD Applications and Flux Kustomizations and HelmReleases, worst first, each with its ' +
    'source, revision, sync state and the health of its members.',
  input: { namespace: namespaceArgument },
  tenantCalls: callsByNamespace,
  async answer(context, { namespace }) {
    requireNamespace(context, namespace);
    const { releases, unreleased, caveats } = await ask(context, 'releases', { namespace });
    const failing = releases.filter(
      ({ node, members }) => node.state === 'degraded' || members.missing > 0 || (members.states.degraded ?? 0) > 0,
    );
    const drifted = releases.filter((each) => each.drifted > 0);
    const states = releases.length > 0 ? `: ${failing.length} in trouble, ${drifted.length} with drift` : '';
    const rest = unreleased.length > 0 ? ` ${counted(unreleased.length, 'workload is', 'workloads are')} in none.` : '';
    return {
      conclusion: `${counted(releases.length, 'release')}${inPlace(namespace)}${states}.${rest}`,
      items: itemsOf('release', releases, releaseLines),
      unseen: caveats,
      page: { path: '/releases', params: { namespace } },
    };
  },
});

function releaseLines(release: Release): string[] {
  const {
    node,
    tool: deployer,
    sources,
    revision,
    sync,
    message,
    selfHeals,
    cluster,
    parent,
    members,
    drifted,
  } = release;
  const sourceTexts = sources.map(({ url, path, chart, targetRevision }) =>
    [url, path, chart, targetRevision].filter(Boolean).join(' '),
  );
  const trouble = [
    members.states.degraded && `${members.states.degraded} degraded`,
    members.missing && `${members.missing} missing`,
    drifted && `${drifted} drifted`,
  ].filter(Boolean);
  const facts = [
    deployer,
    sync,
    revision && `revision ${shortRevision(revision)}`,
    sourceTexts.length > 0 && `from ${listed(sourceTexts)}`,
    `${counted(members.total, 'member')}${trouble.length > 0 ? ` (${trouble.join(', ')})` : ''}`,
    selfHeals && 'undoes edits',
    cluster && `deploys to ${cluster}`,
    parent && `deployed by ${fullName(parent)}`,
  ].filter(Boolean);
  const isTelling = message !== undefined && node.state !== 'converged' && message !== node.reason;
  return [nodeLine({ ...node, summary: undefined }), `  ${facts.join('; ')}`, ...(isTelling ? [`  ${message}`] : [])];
}
