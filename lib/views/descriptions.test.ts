import { expect, it } from 'vitest';
import { blamedYaml } from '@/lib/analysis/drift/blame';
import { fieldPattern, stepsOf } from '@/lib/k8s/field-pattern';
import { CRD } from '@/lib/k8s/kind-keys';
import { clusterOf, NOW } from '@/lib/testing/cluster';
import { objectDetail } from './object-detail';

const definition = (description: string): string => `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: geese.example.com }
spec:
  group: example.com
  names: { kind: Goose, plural: geese }
  versions:
    - name: v1beta1
      schema: { openAPIV3Schema: { description: An old goose. } }
    - name: v1
      schema:
        openAPIV3Schema:
          description: ${JSON.stringify(description)}
          properties:
            kind: { description: Boilerplate. }
            spec:
              properties:
                replicas: { description: How many. }
                unused: { description: Not on the object. }
                nests:
                  description: Where it lives.
                  items: { properties: { name: { description: What it is called. } } }
                weights: { additionalProperties: { description: In grams. } }
            status:
              properties:
                readyReplicas: { description: How many fly. }
`;
const GOOSE = `
apiVersion: example.com/v1
kind: Goose
metadata: { name: greta, namespace: pond }
spec: { replicas: 2, nests: [{ name: a.b }, { name: c }], weights: { "egg.1": 140 } }
status: { readyReplicas: 1 }
`;
const ID = 'example.com/Goose/pond/greta';
const pond = (description = 'A bird.') => clusterOf(`${definition(description)}---${GOOSE}`);

it("describes a custom kind and the fields that it has, from its own version's schema", () => {
  expect(objectDetail(pond().read(), ID)?.descriptions).toEqual({
    kind: 'A bird.',
    isFromSchema: true,
    crd: `${CRD}/_/geese.example.com`,
    fields: {
      'spec.replicas': 'How many.',
      'spec.nests': 'Where it lives.',
      'spec.nests[].name': 'What it is called.',
      'spec.weights["egg.1"]': 'In grams.',
      'status.readyReplicas': 'How many fly.',
    },
  });
});

it('is found by the paths that the YAML has', () => {
  const { object, descriptions } = objectDetail(pond().read(), ID)!;
  const described = blamedYaml(object).filter(({ field }) => fieldPattern(stepsOf(field)) in descriptions.fields);
  expect(described.map(({ text }) => text.trim())).toEqual([
    'replicas: 2',
    'nests:',
    '- name: a.b',
    '- name: c',
    'egg.1: 140',
    'readyReplicas: 1',
  ]);
});

it('joins wrapped lines, keeps paragraphs and lists, and follows a change to the CRD', () => {
  const cluster = pond();
  expect(objectDetail(cluster.read(), ID)?.descriptions.kind).toBe('A bird.');
  cluster.upsert(definition('A large\nbird.\n\n\nIt may:\n- fly\n- swim\n'));
  expect(objectDetail(cluster.read(), ID)?.descriptions.kind).toBe('A large bird.\n\nIt may:\n- fly\n- swim');
});

it('tells nothing of a CRD to a viewer who may not list it, though another has read it', () => {
  const { reader, read } = pond();
  expect(objectDetail(read(), ID)?.descriptions.kind).toBe('A bird.');
  const db = reader.read({ key: 'tenant', allows: (kind) => kind !== CRD }, NOW);
  expect(objectDetail(db, ID)?.descriptions).toEqual({ fields: {} });
});

it('explains a built-in kind in its own words', () => {
  const db = clusterOf('{ apiVersion: v1, kind: Namespace, metadata: { name: pond } }').read();
  expect(objectDetail(db, 'core/Namespace/_/pond')?.descriptions.kind).toMatch(/^A Namespace groups/);
});
