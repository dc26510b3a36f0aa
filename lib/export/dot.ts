import { printable } from '@/lib/k8s/printable';
import { STATE_OUTLINES, type Diagram } from './diagram';

export function toDot({ boxes, arrows, frames = [] }: Diagram): string {
  const lines = [
    'rankdir=LR;',
    'node [shape=box, style=rounded, fontname="Helvetica"];',
    'edge [fontname="Helvetica", fontsize=10];',
    ...boxes.map(({ key, lines: text, state, presence }) => {
      const style = presence === 'present' ? '' : ', style="rounded,dashed"';
      return `"${escape(key)}" [label="${text.map(escapeLabel).join('\\n')}", color="${STATE_OUTLINES[state]}"${style}];`;
    }),
    ...frames.map(({ key, title }, index) => {
      const members = boxes.filter(({ frame }) => frame === key).map((box) => `"${escape(box.key)}";`);
      return `subgraph cluster_${index} { label="${escapeLabel(title)}"; ${members.join(' ')} }`;
    }),
    ...arrows.map(
      ({ from, to, label, dashed, isBroken, colour }) =>
        `"${escape(from)}" -> "${escape(to)}" [label="${escapeLabel(label)}"${dashed ? ', style=dashed' : ''}${colour ? `, color="${colour}"` : ''}${isBroken ? ', arrowhead=tee' : ''}];`,
    ),
  ];
  return `digraph driftmap {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
}

function escape(text: string): string {
  return printable(text).replace(/["\\]/g, '\\$&');
}

/** Graphviz interprets HTML entities in labels. */
function escapeLabel(text: string): string {
  return escape(text).replaceAll('&', '&amp;');
}
