import type { Code, Nodes, RootContent } from 'mdast';
import * as z from 'zod';
import {
  frontMatterSchema,
  LONGEST_TITLE,
  MOST_STEPS,
  SETTINGS_MARK,
  settingsSchema,
  slugOf,
  VERSION,
  type Authored,
  type AuthoredStep,
  type Fault,
  type Settings,
} from './format';
import { blocksOf, definitionsIn, everyNode, parseMarkdown, plainText } from './markdown';
import { readSettings } from './read-settings';

export type Parsed = { authored: Authored } | { faults: Fault[] };

type Section = { title: string; line: number; nodes: RootContent[] };

const FRONT_MATTER = /^(\s*---[ \t]*\n)((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
const TABLE_RULE = /^[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)+[ \t:-]*$/m;
const OPENING_TITLE = 'Introduction';

/** Pasted text brings no-break spaces, which neither Markdown, YAML nor a shell takes for spaces. */
export function normalized(text: string): string {
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}

/** Reads one file's text, or gives all that is wrong with it. */
export function parseAuthored(source: string): Parsed {
  const text = normalized(source);
  const faults: Fault[] = [];
  const [whole, opening, yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || opening === undefined) {
    const message = /^\s*---/.test(text)
      ? 'the front matter is never closed; end it with a line of ---'
      : `the file must start with front matter: a line of ---, "version: ${VERSION}", "title: …" and another ---`;
    return { faults: [{ line: 1, message }] };
  }
  const firstLine = opening.split('\n').length;
  // Another version may have any format, so report no other errors for it.
  if (readSettings(yaml, firstLine, versionSchema, faults) === undefined) return { faults };
  const front = readSettings(yaml, firstLine, frontMatterSchema, faults);

  const body = whole.replace(/[^\n]/g, '') + text.slice(whole.length);
  const nodes = parseMarkdown(body);
  const heading = nodes[0]?.type === 'heading' && nodes[0].depth === 1 ? nodes.shift() : undefined;
  const title = front?.title || (heading && plainText(heading));
  if (front && !title) faults.push({ line: firstLine, message: 'title is required' });
  faults.push(...slipsIn(nodes, body));
  const steps = stepsOf(nodes, front?.namespace, faults);
  if (steps.length === 0) faults.push({ line: whole.split('\n').length - 1, message: NO_STEPS });
  if (front && title && faults.length === 0) return { authored: { title, summary: front.summary, steps } };
  return { faults: faults.sort((a, b) => a.line - b.line) };
}

const NO_STEPS = 'there are no steps; start each with a heading such as "## The front door"';

const versionSchema = z.object({
  version: z.unknown().refine((version) => version === String(VERSION), {
    error: ({ input }) =>
      Number(input) > VERSION
        ? `${Number(input)} needs a newer Driftmap; this one reads version ${VERSION}`
        : `must be given as "version: ${VERSION}"`,
  }),
});

function stepsOf(nodes: RootContent[], namespace: string | undefined, faults: Fault[]): AuthoredStep[] {
  const definitions = definitionsIn(nodes);
  const sections = sectionsOf(nodes).map((section, index) => {
    const refuse = (message: string): number => faults.push({ line: section.line, message });
    if (index === MOST_STEPS) refuse(`a walkthrough may have at most ${MOST_STEPS} steps`);
    if (section.title === '') refuse('this step has no title');
    if (section.title.length > LONGEST_TITLE) refuse(`a step's title must be at most ${LONGEST_TITLE} characters`);
    const settings = { namespace, ...settingsOf(section, faults) };
    if (settings.map === 'namespace' && settings.namespace === undefined) {
      refuse('"map: namespace" needs a namespace, in this step or in the front matter');
    }
    return { ...section, settings };
  });

  const taken = new Set<string>();
  for (const { line, settings } of sections) {
    if (settings.key === undefined) continue;
    if (taken.has(settings.key)) faults.push({ line, message: 'an earlier step has the same key' });
    taken.add(settings.key);
  }
  return sections.map(({ title, nodes, settings }) => {
    const prose = nodes.filter((node) => !isSettings(node));
    const key = settings.key ?? freeKey(slugOf(title) || 'step', taken);
    return { ...settings, key, title, text: blocksOf(prose, definitions) };
  });
}

function freeKey(slug: string, taken: Set<string>): string {
  let key = slug;
  for (let count = 2; taken.has(key); count++) key = `${slug}-${count}`;
  taken.add(key);
  return key;
}

/** What comes before the first heading is a step too, if there are others. */
function sectionsOf(nodes: RootContent[]): Section[] {
  const opening: Section = { title: OPENING_TITLE, line: nodes[0] ? lineOf(nodes[0]) : 1, nodes: [] };
  const sections: Section[] = [];
  for (const node of nodes) {
    if (startsStep(node)) sections.push({ title: plainText(node).trim(), line: lineOf(node), nodes: [] });
    else (sections.at(-1) ?? opening).nodes.push(node);
  }
  const isShown = opening.nodes.some(({ type }) => type !== 'definition' && type !== 'thematicBreak');
  return isShown && sections.length > 0 ? [opening, ...sections] : sections;
}

function settingsOf({ nodes }: Section, faults: Fault[]): Settings | undefined {
  const [first, second] = nodes.filter((node) => node.type === 'code').filter(isSettings);
  if (second) faults.push({ line: lineOf(second), message: 'this step has settings already; merge the two blocks' });
  return first && readSettings(first.value, lineOf(first) + 1, settingsSchema, faults);
}

/** Finds valid Markdown that would silently render differently from what the author meant. */
function slipsIn(nodes: RootContent[], body: string): Fault[] {
  const outermost = new Set<Nodes>(nodes);
  const slipOf = (node: Nodes): string | undefined => {
    const source = body.slice(node.position?.start.offset, node.position?.end.offset);
    if (node.type === 'paragraph' && TABLE_RULE.test(source)) return 'a step has no room for a table; use a list';
    if (node.type === 'paragraph' && /^##[^#\s]/.test(source)) return 'put a space after ## to start a step here';
    if (node.type !== 'code') return undefined;
    if (!outermost.has(node)) return isSettings(node) ? 'settings cannot be inside a list or a quote' : undefined;
    if (isUnclosed(source, node)) return 'this code block is never closed';
    const isUnmarked = !isSettings(node) && /^show:/m.test(node.value);
    return isUnmarked ? `to make these the step's settings, open them with \`\`\`yaml ${SETTINGS_MARK}` : undefined;
  };
  return everyNode(nodes).flatMap((node) => {
    const message = slipOf(node);
    return message === undefined ? [] : [{ line: lineOf(node), message }];
  });
}

/** A code block without its closing fence runs to the end of the file, or of the next step's settings. */
function isUnclosed(source: string, { value }: Code): boolean {
  const fence = /^(`{3,}|~{3,})/.exec(source)?.[0];
  if (fence === undefined) return false;
  const closing = new RegExp(`\\n {0,3}${fence}+[ \\t]*$`);
  return !closing.test(source) || new RegExp(`^${fence}(ya?ml )?${SETTINGS_MARK}`, 'm').test(value);
}

function startsStep(node: Nodes): boolean {
  return node.type === 'heading' && node.depth === 2;
}

function isSettings(node: Nodes): boolean {
  return node.type === 'code' && [node.lang, node.meta?.trim()].some((word) => word?.toLowerCase() === SETTINGS_MARK);
}

/** Whether Markdown can be one step's text, with no effect on that step's settings or on any other step. */
export function staysInStep(markdown: string): boolean {
  const nodes = parseMarkdown(markdown);
  const reachesOut = everyNode(nodes).some((node) => node.type === 'definition' || isSettings(node));
  return !reachesOut && !nodes.some(startsStep) && slipsIn(nodes, markdown).length === 0;
}

function lineOf(node: Nodes): number {
  return node.position?.start.line ?? 1;
}
