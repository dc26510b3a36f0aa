import { parseId, splitKindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Labels } from '@/lib/k8s/selector';
import { yamlScalar } from '@/lib/k8s/yaml-scalar';
import { CODED_KINDS } from '@/lib/kinds/catalog';
import { DEFAULT_CARD_LIMIT } from '@/lib/views/map/map-view';
import { viewLabel, type Draft, type DraftStep } from './draft';
import { LONGEST_SUMMARY, LONGEST_TITLE, SETTINGS_MARK, slugOf, VERSION } from './format';
import { parseMarkdown } from './markdown';
import { normalized, staysInStep } from './parse';

const UNTITLED = 'Untitled walkthrough';

/** Serializes a draft. The file name is a valid ConfigMap key, and is never README.md, which the loader skips. */
export function writeDraft(draft: Draft): { name: string; text: string } {
  const title = oneLine(draft.title, LONGEST_TITLE) || UNTITLED;
  const summary = oneLine(draft.summary, LONGEST_SUMMARY);
  const front = [`version: ${VERSION}`, `title: ${yamlScalar(title)}`, summary && `summary: ${yamlScalar(summary)}`];
  const stem = slugOf(title.normalize('NFKD').replace(/[^ -~]/g, ''));
  return {
    name: `${stem === '' || stem === 'readme' ? 'walkthrough' : stem}.md`,
    text: `${[['---', ...front, '---'].filter(Boolean).join('\n'), ...draft.steps.flatMap(partsOf)].join('\n\n')}\n`,
  };
}

function partsOf(step: DraftStep): string[] {
  const title = oneLine(step.title, LONGEST_TITLE) || oneLine(viewLabel(step.view), LONGEST_TITLE);
  const text = normalized(step.text).trim();
  return [
    `## ${escaped(title)}`,
    contained(text),
    [`\`\`\`yaml ${SETTINGS_MARK}`, ...settingsOf(step), '```'].join('\n'),
  ].filter(Boolean);
}

/** Makes a step's Markdown safe to embed in the file. Only blocks that would break the file are changed. */
function contained(text: string): string {
  if (staysInStep(text)) return text;
  const blocks = parseMarkdown(text).map((node) => {
    const source = text.slice(node.position?.start.offset, node.position?.end.offset);
    // Try a repair first: demote a heading so that it starts no step, or close a code block's fence.
    const mended = node.type === 'heading' ? `#${source}` : `${source}\n${/^(`{3,}|~{3,})/.exec(source)?.[0] ?? ''}`;
    return [source, mended].find(staysInStep) ?? escapedLines(source);
  });
  const joined = blocks.join('\n\n');
  return staysInStep(joined) ? joined : escapedLines(text);
}

function settingsOf({ view: { focus, selected, lens, limit, ...view }, labels }: DraftStep): string[] {
  const namespace = (focus === undefined ? undefined : parseId(focus).namespace) ?? view.namespace;
  const target = (id: ObjectId): string => (id === selected && labels ? selectorOf(id, labels) : nameOf(id, namespace));
  const level = namespace === undefined ? 'cluster' : 'namespace';
  return [
    namespace === undefined ? '' : `namespace: ${yamlScalar(namespace)}`,
    selected === undefined ? '' : `show: ${target(selected)}`,
    `map: ${focus === undefined ? level : target(focus)}`,
    lens === 'relationships' ? '' : `lens: ${lens}`,
    limit === DEFAULT_CARD_LIMIT ? '' : `limit: ${limit}`,
  ].filter(Boolean);
}

/** `Kind/name` where that can mean nothing else, and otherwise the whole id. */
function nameOf(id: ObjectId, stepNamespace: string | undefined): string {
  const { kind, kindKey, namespace, name } = parseId(id);
  const [known, rival] = CODED_KINDS.filter(({ key }) => splitKindKey(key).kind === kind);
  const isPlaced = known?.namespaced ? namespace === stepNamespace : namespace === null;
  return yamlScalar(known?.key === kindKey && !rival && isPlaced && !name.includes('/') ? `${kind}/${name}` : id);
}

function selectorOf(id: ObjectId, labels: Labels): string {
  const { kind, namespace } = parseId(id);
  const pairs = Object.entries(labels).map(([key, value]) => `${yamlScalar(key)}: ${yamlScalar(value)}`);
  return `{ kind: ${kind}, namespace: ${yamlScalar(namespace)}, labels: { ${pairs.join(', ')} } }`;
}

function oneLine(text: string, longest: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  // The cut may fall inside a pair of surrogates.
  return line
    .slice(0, longest)
    .replace(/\p{Cs}/gu, '')
    .trim();
}

function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>&#|~]/g, '\\$&');
}

function escapedLines(text: string): string {
  const lines = text.split('\n').map((line) => escaped(line.trim()).replace(/^[-+=]|(?<=^\d+)[.)]/, '\\$&'));
  return lines.join('\n');
}
