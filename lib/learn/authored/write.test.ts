import fc from 'fast-check';
import { expect, it } from 'vitest';
import { objectId, parseId, type KubeObject, type ObjectId } from '@/lib/k8s/identity';
import { plainText } from '@/lib/learn/plain-text';
import { clusterOf } from '@/lib/testing/cluster';
import { LENSES } from '@/lib/views/map/map-view';
import { lastingLabels, viewSchema, type Draft, type DraftStep } from './draft';
import { blocksOf, parseMarkdown } from './markdown';
import { normalized, parseAuthored, staysInStep } from './parse';
import { walkthroughOf } from './walkthrough';
import { writeDraft } from './write';

const PIECES = [
  ...[
    '\n',
    '\n\n',
    '\r\n',
    ' ',
    '    ',
    '\t',
    '\u2028',
    '\ufeff',
    '\u202e',
    '\u00a0',
    '\u0085',
    '\u0007',
    'é',
    '😀',
    'word',
    'no',
    '1.10',
  ],
  ...[
    '---',
    '## ',
    '# ',
    '===',
    '```',
    '```yaml driftmap\n',
    '~~~',
    'show: Pod/a',
    '- ',
    '1. ',
    '> ',
    '| - |',
    '[a]: /b',
    '[a]',
  ],
  ...[
    '<script>',
    '<!--',
    '&amp;',
    '\\',
    '`',
    '*',
    '_',
    '"',
    "'",
    ': ',
    ':',
    ' #',
    '{',
    '}',
    ',',
    '/',
    '!',
    '%',
    '@',
    'cluster',
  ],
];
const hostile = (minLength: number, maxLength: number) =>
  fc.array(fc.constantFrom(...PIECES), { minLength, maxLength }).map((pieces) => pieces.join(''));

const namespace = fc.constantFrom('shop', 'no', '123', 'cluster');
const id = fc.oneof(
  fc
    .tuple(
      fc.constantFrom('apps/Deployment', 'core/Service', 'serving.knative.dev/Service', 'networking.istio.io/Gateway'),
      namespace,
      hostile(1, 4),
    )
    .map((parts) => objectId(...parts)),
  hostile(1, 4).map((name) => objectId('rbac.authorization.k8s.io/ClusterRole', null, name)),
);
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 3 });
const step = fc.record<DraftStep>({
  id: fc.nat(),
  title: hostile(0, 5),
  text: hostile(0, 12),
  labels: fc.constant(undefined),
  view: fc.record({
    namespace: optional(namespace),
    focus: optional(id),
    selected: optional(id),
    lens: fc.constantFrom(...LENSES),
    limit: fc.constantFrom(40, 10, 300),
  }),
});
const drafts = fc.record<Draft>({
  title: hostile(0, 5),
  summary: hostile(0, 5),
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
});

function objectFor(each: ObjectId): KubeObject {
  const { group, kind, namespace, name } = parseId(each);
  return {
    apiVersion: group === 'core' ? 'v1' : `${group}/v1`,
    kind,
    metadata: { name, namespace: namespace ?? undefined },
  };
}

function loaded(draft: Draft) {
  const { name, text } = writeDraft(draft);
  const parsed = parseAuthored(text);
  if ('faults' in parsed) throw new Error(`${JSON.stringify(parsed.faults)}\n${text}`);
  return walkthroughOf(name, parsed.authored);
}

const spaced = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
const squeezed = (text: string): string => spaced(text).replaceAll(' ', '');

it('loads any draft with the same titles, words, places and objects', () => {
  fc.assert(
    fc.property(drafts, (draft) => {
      const ids = draft.steps.flatMap(({ view }) => [view.focus ?? [], view.selected ?? []].flat());
      const db = clusterOf(ids.map(objectFor)).read();
      const walkthrough = loaded(draft);
      expect(walkthrough.id).toMatch(/^team:[a-z\d-]+$/);
      expect(walkthrough.title).toBe(spaced(draft.title) || 'Untitled walkthrough');
      expect(walkthrough.summary).toBe(spaced(draft.summary));
      expect(new Set(walkthrough.steps.map(({ key }) => key)).size).toBe(draft.steps.length);
      draft.steps.forEach(({ title, text, view: { namespace, focus, selected, lens, limit } }, index) => {
        const step = walkthrough.steps[index]!;
        const shown = step.show(db);
        if (spaced(title) !== '') expect(step.title).toBe(spaced(title));
        expect({ ...shown.place, lens: shown.place.lens ?? 'relationships', limit: shown.place.limit ?? 40 }).toEqual({
          ...(focus === undefined ? { namespace } : { focus }),
          lens,
          limit,
        });
        expect(shown.lit).toEqual(selected === undefined ? [] : [selected]);
        const typed = normalized(text).trim();
        if (staysInStep(typed)) expect(shown.text).toEqual(blocksOf(parseMarkdown(typed), new Map()));
        else {
          // Each block reads either as its Markdown or as it was typed.
          let rest = squeezed(plainText(shown.text));
          for (const node of parseMarkdown(typed)) {
            const source = typed.slice(node.position?.start.offset, node.position?.end.offset);
            const readings = [source, plainText(blocksOf([node], new Map()))].map(squeezed);
            const reading = readings.find((each) => rest.startsWith(each));
            expect(reading, source).toBeDefined();
            rest = rest.slice(reading?.length);
          }
          expect(rest).toBe('');
        }
      });
    }),
    { seed: 9, numRuns: 100 },
  );
});

it('keeps the Markdown around a heading, a table or an unclosed code block', () => {
  const text = 'Use **care**.\n\n## Why\n\n- `one`\n\n| a |\n| - |\n\n```sh\nls';
  const steps = [{ id: 1, title: 'One', text, view: viewSchema.parse({}) }];
  expect(loaded({ title: '', summary: '', steps }).steps.map((each) => each.show(clusterOf([]).read()).text)).toEqual([
    [
      { paragraph: ['Use ', { strong: 'care' }, '.'] },
      { paragraph: [{ strong: 'Why' }] },
      { list: [[{ code: 'one' }]] },
      { paragraph: ['| a | | - |'] },
      { command: 'ls' },
    ],
  ]);
});

it('writes what a person would, and finds a replaceable pod by its labels', () => {
  const pod = 'core/Pod/shop/web-5d-x';
  const metadata = { generateName: 'web-5d-', labels: { app: 'web', 'pod-template-hash': '5d' } };
  const view = viewSchema.parse({ focus: 'apps/Deployment/shop/web', selected: pod, lens: 'ownership' });
  const step = {
    id: 1,
    title: 'The pods',
    text: 'They are **stateless**.',
    view,
    labels: lastingLabels(pod, { metadata }),
  };
  const draft = { title: 'Café orders', summary: '', steps: [step] };
  expect(writeDraft(draft)).toEqual({
    name: 'cafe-orders.md',
    text: `---
version: 1
title: "Café orders"
---

## The pods

They are **stateless**.

\`\`\`yaml driftmap
namespace: shop
show: { kind: Pod, namespace: shop, labels: { app: web } }
map: Deployment/web
lens: ownership
\`\`\`
`,
  });
  const successor =
    '{ apiVersion: v1, kind: Pod, metadata: { name: web-7f-y, namespace: shop, labels: { app: web } } }';
  expect(loaded(draft).steps[0]?.show(clusterOf(successor).read()).lit).toEqual(['core/Pod/shop/web-7f-y']);
});
