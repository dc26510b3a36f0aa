// A walkthrough that is being built from views of the map. The browser keeps it between visits.
import * as z from 'zod';
import { Field } from '@/lib/k8s/field';
import { CLUSTER_SCOPE, nameWithKind, parseId, type ObjectId } from '@/lib/k8s/identity';
import type { Json } from '@/lib/k8s/json';
import { POD } from '@/lib/k8s/kind-keys';
import type { Labels } from '@/lib/k8s/selector';
import { screenQuerySchema } from '@/lib/views/screen-query';

export const viewSchema = screenQuerySchema.pick({
  namespace: true,
  focus: true,
  selected: true,
  lens: true,
  limit: true,
});

export const draftSchema = z.object({
  title: z.string(),
  summary: z.string(),
  steps: z.array(
    z.object({
      id: z.number(),
      title: z.string(),
      text: z.string(),
      view: viewSchema,
      /** Labels that find the selected object, used in place of its name. */
      labels: z.record(z.string(), z.string()).optional(),
    }),
  ),
});

export type Draft = z.infer<typeof draftSchema>;
export type DraftStep = Draft['steps'][number];

export const EMPTY_DRAFT: Draft = { title: '', summary: '', steps: [] };

/** Labels that differ from one rollout or run to the next. */
const PASSING_LABEL = /(-hash|controller-uid|job-name|pod-template-generation)$/;

/** A pod with a generated name is soon replaced, so a step finds it by the labels that its successors will have. */
export function lastingLabels(id: ObjectId, object: Json | undefined): Labels | undefined {
  const metadata = new Field(object).get('metadata');
  if (parseId(id).kindKey !== POD || metadata.get('generateName').string === undefined) return undefined;
  const labels = Object.entries(metadata.get('labels').stringMap).filter(([key]) => !PASSING_LABEL.test(key));
  return labels.length === 0 ? undefined : Object.fromEntries(labels);
}

/** "Deployment web", "Namespace shop": where a view is, in a few words. */
export function viewLabel({ namespace, focus, selected }: DraftStep['view']): string {
  const subject = selected ?? focus;
  if (subject !== undefined) return nameWithKind(subject);
  if (namespace === undefined) return 'The cluster';
  return namespace === CLUSTER_SCOPE ? 'Cluster-scoped objects' : `Namespace ${namespace}`;
}
