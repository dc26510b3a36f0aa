import { listed } from '@/lib/k8s/text';
import type { KindDefinition } from '@/lib/kinds/definition';
import { podTemplateAt } from './template/template';

export const controllerRevision: KindDefinition = {
  key: 'apps/ControllerRevision',
  category: 'workloads',
  namespaced: true,
  role: 'bookkeeping',
  describe: (object) => `Revision ${object.get('revision').number ?? 0}`,
};

const TEMPLATE = podTemplateAt(['template']);

export const podTemplate: KindDefinition = {
  key: 'core/PodTemplate',
  category: 'workloads',
  namespaced: true,
  relationships: TEMPLATE.relationships,
  describe: (object) => listed(TEMPLATE.facts(object).images ?? []) || 'No containers',
  facts: TEMPLATE.facts,
  details: ({ id }, ctx) => TEMPLATE.sections(ctx.body(id)),
};
