import { printable } from '@/lib/k8s/printable';
import { counted } from '@/lib/k8s/text';
import { showsState } from '@/lib/k8s/vocabulary';
import type { Node } from '@/lib/k8s/wire';
import type { Tree, TreeBranch } from '@/lib/views/tree';

type Line = { text: string; children: Line[] };

/** Safe for a terminal. */
export function treeText({ node: subject, owners, dependents, containers, uses, usedBy }: Tree): string {
  const lineOf = ({ node, relation, pods, inferred, children }: TreeBranch): Line => {
    const remarks = [pods && counted(pods, 'pod'), inferred && 'inferred'].filter(Boolean);
    const object = nodeLine(node, node.id === subject.id || node.namespace !== subject.namespace);
    return {
      text: `${relation ? `${relation} ` : ''}${object}${remarks.length > 0 ? `  (${remarks.join(', ')})` : ''}`,
      children: children.map(lineOf),
    };
  };
  const containerLines = containers.map(({ name, state, summary }) => ({
    text: `${name}  [${state}]  ${summary}`.trimEnd(),
    children: [],
  }));
  const sections = [
    { text: 'Owners', children: owners.map(lineOf) },
    { text: 'Dependents', children: dependents.map(lineOf) },
    { text: 'Containers', children: containerLines },
    { text: 'Uses', children: uses.map(lineOf) },
    { text: 'Used by', children: usedBy.map(lineOf) },
  ];
  const lines = [nodeLine(subject), ...draw(sections.filter(({ children }) => children.length > 0))];
  return lines.map(printable).join('\n');
}

/** "Deployment shop/web  [converged]  3/3 ready". */
export function nodeLine(node: Node, withNamespace = true): string {
  const { kind, namespace, name, presence, state, reason, summary } = node;
  const place = namespace !== null && withNamespace ? `${namespace}/` : '';
  const word = showsState({ presence, state }) ? state : presence;
  const status = word === 'static' ? '' : `  [${reason === undefined ? word : `${word}: ${reason}`}]`;
  return `${kind} ${place}${name}${status}${summary === undefined || summary === reason ? '' : `  ${summary}`}`;
}

function draw(lines: readonly Line[], indent = ''): string[] {
  return lines.flatMap(({ text, children }, index) => {
    const isLast = index === lines.length - 1;
    return [`${indent}${isLast ? '└─' : '├─'} ${text}`, ...draw(children, `${indent}${isLast ? '   ' : '│  '}`)];
  });
}
