import type { EdgeType } from '@/lib/k8s/edge-types';
import type { KindKey } from '@/lib/k8s/identity';
import { explanationOf } from '@/lib/kinds/explanations';
import { GLOSSARY, type Label } from './glossary';

export type DiagramCard = { kind: KindKey; label: Label; meaning: string; column: number; row: number; span: number };
export type DiagramArrow = readonly [from: Label, type: EdgeType, to: Label];

/**
 * Kinds on a grid. Positions are fixed, so the picture is the same in every cluster. It draws only the main
 * relationships, and a test checks each against the kind definitions.
 */
export type Diagram = { columns: number; cards: readonly DiagramCard[]; arrows: readonly DiagramArrow[] };

/** A row lists its cards from the left. Null leaves a cell empty, and a repeated label widens its card. */
export function diagram(rows: readonly (readonly (Label | null)[])[], arrows: readonly DiagramArrow[]): Diagram {
  const cards = rows.flatMap((labels, row) =>
    labels.flatMap((label, column) => {
      if (label === null || labels.indexOf(label) < column) return [];
      const kind = GLOSSARY[label];
      const meaning = explanationOf(kind)?.caption ?? '';
      return [{ kind, label, meaning, column, row, span: labels.lastIndexOf(label) - column + 1 }];
    }),
  );
  return { columns: Math.max(...rows.map(({ length }) => length)), cards, arrows };
}
