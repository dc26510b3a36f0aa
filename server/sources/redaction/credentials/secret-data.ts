// Finds the `data` and `stringData` of Secret manifests that are held as text. The text need not parse: it may be a
// Helm template, a shell script or an error message.

export type Range = { start: number; end: number };

/** A YAML or JSON map that has begun and not yet ended. */
type OpenMap = { indent: number; isSecret: boolean; sections: Range[] };

const KIND = /\bkind["']?[ \t]*:[ \t]*["']?Secret\b/;
const LINE = /^([ \t]*(?:- +)*)(?:(kind:[ \t]*["']?Secret\b)|((?:data|stringData):))?(.*)/gm;
const FLOW_TOKEN =
  /(["']?\bkind["']?[ \t]*:[ \t]*["']?Secret\b["']?)|(["']?\b(?:data|stringData)["']?[ \t]*:\s{0,80}(?:map)?[{[])|([{[])|([}\]])|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/g;

/** In order of their start. */
export function secretDataIn(text: string): Range[] {
  return KIND.test(text) ? [...inBlocks(text), ...inBrackets(text)].sort((a, b) => a.start - b.start) : [];
}

function* inBlocks(text: string): Generator<Range> {
  const open: OpenMap[] = [];
  for (const { 0: line, 1: lead = '', 2: kind, 3: section, 4: rest = '', index } of text.matchAll(LINE)) {
    if (kind === undefined && section === undefined && /^(#|\{\{|$)/.test(rest)) continue;
    // A dash begins the next item of a list, and three begin the next document.
    const depth = rest.startsWith('---') ? -1 : lead.includes('-') ? lead.length - 1 : lead.length;
    while ((open.at(-1)?.indent ?? -Infinity) > depth) yield* close(open.pop(), index);
    if (open.at(-1)?.indent !== lead.length) open.push({ indent: lead.length, isSecret: false, sections: [] });
    const map = open.at(-1) as OpenMap;
    endSection(map, index);
    map.isSecret ||= kind !== undefined;
    if (section !== undefined) map.sections.push({ start: index + line.length - rest.length, end: Infinity });
  }
  for (const map of open) yield* close(map, text.length);
}

function* inBrackets(text: string): Generator<Range> {
  const open: OpenMap[] = [];
  for (const { 0: token, 1: kind, 2: section, 3: opening, 4: closing, index } of text.matchAll(FLOW_TOKEN)) {
    const map = open.at(-1);
    if (map && kind !== undefined) map.isSecret = true;
    if (section !== undefined) map?.sections.push({ start: index + token.length, end: Infinity });
    if ((section ?? opening) !== undefined) open.push({ indent: 0, isSecret: false, sections: [] });
    if (closing === undefined) continue;
    yield* close(open.pop(), index);
    endSection(open.at(-1), index);
  }
  for (const map of open) yield* close(map, text.length);
}

function endSection(map: OpenMap | undefined, at: number): void {
  const section = map?.sections.at(-1);
  if (section?.end === Infinity) section.end = at;
}

function close(map: OpenMap | undefined, at: number): Range[] {
  endSection(map, at);
  return map?.isSecret ? map.sections : [];
}
