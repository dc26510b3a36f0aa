import * as z from 'zod';
import { HttpError } from '@/lib/api/http-error';
import { diffText } from '@/lib/export/diff-text';
import { impactText } from '@/lib/export/impact-text';
import { previewText } from '@/lib/export/preview-text';
import { isOfKind } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import {
  callsByObject,
  objectArgument,
  objectIn,
  objectPage,
  optional,
  placeArgument,
  text,
} from '@/server/http/mcp/naming';
import { fromText } from '@/server/http/mcp/reply';
import { ask, tool } from '@/server/http/mcp/tool';

export const getImpact = tool({
  name: 'get_impact',
  title: 'What depends on it',
  description:
    'What depends on an object: what would need a restart or stop working if it were changed, and what would break ' +
    'or be deleted with it. For a particular edit, use preview_change.',
  input: { object: objectArgument, namespace: placeArgument },
  tenantCalls: callsByObject,
  async answer(context, named) {
    const id = objectIn(context, named);
    const impact = await ask(context, 'impact', { id });
    return { ...fromText(impactText(impact)), page: objectPage(id, 'impact') };
  },
});

export const previewChange = tool({
  name: 'preview_change',
  title: 'What a change would break',
  description:
    'What would break, be fixed and restart if manifests were applied, objects deleted, Nodes drained or Kubernetes ' +
    'upgraded. Nothing is sent to the cluster. Use it before proposing a change.',
  input: {
    manifests: z.string().optional().describe('YAML or JSON, as for kubectl apply.'),
    delete: z.array(text).max(100).optional().describe('Objects to delete, each as KIND/NAME.'),
    drain: z.array(text).max(100).optional().describe('The names of Nodes.'),
    upgradeTo: optional('A Kubernetes version, such as 1.36.'),
    desired: z.boolean().optional().describe('Apply the working tree that Driftmap was given with --desired.'),
    namespace: optional('For the manifests and objects that name none.'),
  },
  tenantCalls: (tenant) => [
    ...callsByObject(tenant).map(({ object, namespace }) => ({ delete: [object], namespace })),
    { drain: ['node-1'] },
    { desired: true, upgradeTo: '1.40' },
    {
      manifests: `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${tenant.name}-settings}}`,
      namespace: tenant.name,
    },
  ],
  async answer(context, { manifests, delete: deleted = [], drain = [], upgradeTo, desired, namespace }) {
    if (!manifests?.trim() && deleted.length + drain.length === 0 && upgradeTo === undefined && !desired) {
      throw new HttpError(400, 'bad-query', 'There is nothing to preview. Give manifests, delete, drain or upgradeTo.');
    }
    const nodeOf = (name: string): string => {
      const id = objectIn(context, { object: name.includes('/') || name.includes(' ') ? name : `node/${name}` });
      if (!isOfKind(id, NODE)) throw new HttpError(400, 'bad-query', `"drain" takes Nodes, and ${name} is none.`);
      return id;
    };
    const params = {
      delete: deleted.map((object) => objectIn(context, { object, namespace })),
      drain: drain.map(nodeOf),
      upgradeTo,
      desired: desired ? 'true' : undefined,
    };
    const usual = namespace ?? context.cluster.engine.source.api?.target.namespace;
    const { unchecked = [], ...preview } = await ask(
      context,
      'preview',
      { ...params, namespace: usual },
      { manifests },
    );
    return {
      ...fromText(previewText({ ...preview, unknown: [] }, unchecked)),
      unseen: [...unchecked, ...preview.unknown],
      // No link for manifests, since a URL cannot carry them.
      page: manifests ? undefined : { path: '/preview', params },
    };
  },
});

export const diffTool = tool({
  name: 'diff',
  title: 'How two differ',
  description:
    'What differs between two namespaces, clusters, baselines or moments. Examples: left "namespace=staging" and ' +
    'right "namespace=prod"; left "at=2h" alone, for two hours ago against now.',
  input: {
    left: text.describe('One or more of namespace=, context=, baseline= and at=, joined by commas.'),
    right: optional('The same. Default: this cluster, now.'),
    namespace: optional('For a side that names none.'),
  },
  tenantCalls: ({ name, neighbour }, since) => [
    { left: `at=${since}` },
    { left: 'baseline=start', namespace: name },
    { left: `namespace=${name}`, right: `namespace=${neighbour}` },
    { left: `namespace=${neighbour}`, right: `namespace=${name}` },
  ],
  async answer(context, { left, right, namespace }) {
    const report = await ask(context, 'diff', { left, right, namespace });
    return {
      ...fromText(diffText(report)),
      unseen: [...report.unchecked, ...report.notes],
      page: { path: '/compare', params: { left, right, namespace } },
    };
  },
});
