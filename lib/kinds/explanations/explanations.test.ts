import { expect, it } from 'vitest';
import { kindKeyOf, splitKindKey } from '@/lib/k8s/identity';
import builtIn from '@/lib/k8s/schemas/built-in.json' with { type: 'json' };
import { KNOWN_KINDS } from '@/lib/kinds/catalog';
import { GLOSSARY } from '@/lib/views/hierarchy/glossary';
import { explanationOf, EXPLANATIONS } from '.';

/** The table is generated from the API server's OpenAPI. */
const SERVED = Object.keys(builtIn.kinds).map((type) => {
  const slash = type.lastIndexOf('/');
  return kindKeyOf(type.slice(0, slash), type.slice(slash + 1));
});
const KINDS = [...new Set([...KNOWN_KINDS.map(({ key }) => key), ...SERVED])];

it('explains every known or served kind, and no other', () => {
  expect(Object.keys(EXPLANATIONS).sort()).toEqual(KINDS.toSorted());
});

it('gives each kind two sentences, of which the first names it', () => {
  const faulty = KINDS.filter((key) => {
    const sentences = (explanationOf(key)?.text ?? '').split(/(?<=\.) (?=[A-Z])/);
    const opening = sentences[0]?.replaceAll(' ', '').toLowerCase() ?? '';
    const isNamed = opening.includes(splitKindKey(key).kind.toLowerCase());
    return !isNamed || sentences.length !== 2 || sentences.some((sentence) => !sentence.endsWith('.'));
  });
  expect(faulty).toEqual([]);
});

it('has a caption for exactly the kinds that diagrams draw', () => {
  const captioned = KINDS.filter((key) => explanationOf(key)?.caption !== undefined);
  expect(captioned.sort()).toEqual(Object.values(GLOSSARY).sort());
});
