import { printable } from '@/lib/k8s/printable';
import { showsState, STATES } from '@/lib/k8s/vocabulary';
import { STATE_OUTLINES, type Diagram } from './diagram';

export function toMermaid({ boxes, arrows, frames = [] }: Diagram): string {
  const ids = new Map(boxes.map(({ key }, index) => [key, `n${index}`]));
  const lines = [
    ...boxes.map(({ lines: text, state, presence }, index) => {
      return `n${index}["${text.map(escape).join('<br/>')}"]:::${showsState({ presence, state }) ? state : 'absent'}`;
    }),
    ...frames.flatMap(({ key, title }, index) => [
      `subgraph f${index}["${escape(title)}"]`,
      ...boxes.flatMap(({ frame }, member) => (frame === key ? `  n${member}` : [])),
      'end',
    ]),
    ...arrows.map(
      ({ from, to, label, dashed, isBroken }) =>
        `${ids.get(from) ?? ''} ${dashed ? '-.-' : '--'}${isBroken ? 'x' : '>'}|"${escape(label)}"| ${ids.get(to) ?? ''}`,
    ),
    ...arrows.flatMap(({ colour }, index) => (colour ? `linkStyle ${index} stroke:${colour}` : [])),
    ...STATES.map((state) => `classDef ${state} stroke:${STATE_OUTLINES[state]}`),
    'classDef absent stroke-dasharray:4 3',
  ];
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

/** Labels may hold HTML, Markdown and icon codes, so all but plain characters become entity codes. */
function escape(text: string): string {
  return printable(text).replace(/[^\p{L}\p{N} ./,·-]/gu, (character) => `#${character.codePointAt(0) ?? 0};`);
}
