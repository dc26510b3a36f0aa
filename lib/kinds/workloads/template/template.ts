import { unique } from '@/lib/k8s/collections';
import type { Field } from '@/lib/k8s/field';
import type { DetailSection, Relationship } from '@/lib/kinds/definition';
import type { Facts } from '@/lib/kinds/facts';
import { protocolOf } from '@/lib/kinds/protocol';
import { containersOf, isLongRunning, type Container } from './containers';
import { podSpecRelationships } from './relationships';
import { securitySections } from './security-context';

type PodTemplate = {
  relationships: Relationship[];
  facts: (object: Field) => Facts;
  sections: (object: Field) => DetailSection[];
};

/** What any workload gets from its pod template, which is at `path`, such as `['spec', 'template']`. */
export function podTemplateAt(path: readonly string[]): PodTemplate {
  return {
    relationships: podSpecRelationships([...path, 'spec']),
    facts: (object) => ({
      templateLabels: object.get(...path, 'metadata', 'labels').stringMap,
      ...podSpecFacts(object.get(...path, 'spec')),
    }),
    sections: (object) => {
      const spec = object.get(...path, 'spec');
      const rows = containersOf(spec).map((container) => ({
        label: containerLabel(container),
        value: container.field.get('image').string ?? 'no image',
      }));
      return rows.length === 0 ? [] : [{ title: 'Containers', rows }, ...securitySections(spec)];
    },
  };
}

/** Where most workloads keep it. */
export const SPEC_TEMPLATE = podTemplateAt(['spec', 'template']);

export function podSpecFacts(spec: Field, containers: Container[] = containersOf(spec)): Facts {
  const ports = containers
    .filter(isLongRunning)
    .flatMap(({ field }) => field.itemsAt('ports'))
    .flatMap((item) => {
      const port = item.get('containerPort').number;
      return port === undefined ? [] : [{ port, name: item.get('name').string, protocol: protocolOf(item) }];
    });
  const images = unique(containers.flatMap(({ field }) => field.get('image').string ?? []));
  return spec.get('hostNetwork').isTrue ? { ports, images, hostNetwork: true } : { ports, images };
}

export function containerLabel({ name, role }: Container): string {
  return role === 'app' ? name : `${name} (${role})`;
}
