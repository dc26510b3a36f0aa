import { fullNameOf } from '@/lib/views/map/card-face';
import { MOST_PODS_OUT, type Card } from '@/lib/views/map/map-view';

/** `below` is reserved for the rows that a failing card adds, so that a state change moves nothing. */
export type CardSize = { width: number; height: number; below: number };

export const FOOTER_ROW_HEIGHT = 22;
const HEIGHT = 70;
const HEIGHT_WITH_STATE_BAR = 86;
const LEAST_WIDTHS: Record<Card['shape'], number> = {
  object: 168,
  pods: 184,
  application: 200,
  namespace: 216,
  fold: 216,
};
const MOST_WIDTH = 312;
const WIDTH_STEP = 16;
const PADDING = 24;
export const NAME_SIZE = 14;
export const MOST_NAME_WIDTH = MOST_WIDTH - PADDING;
const KIND_SIZE = 11;
/** The kind's icon, and the longest word for a state with its shape. */
const BESIDE_KIND = 20 + 87;

/** The size depends on the card's name, kind and shape, never on its state. */
export function cardSize(card: Card): CardSize {
  const name = textWidth(fullNameOf(card), NAME_SIZE);
  const needed = PADDING + Math.max(name, textWidth(shortKind(card.kind), KIND_SIZE) + BESIDE_KIND);
  const least = LEAST_WIDTHS[card.shape];
  const rows = card.shape === 'pods' ? Math.min(card.pods?.total ?? 0, MOST_PODS_OUT) : 1;
  return {
    width: Math.min(least + Math.ceil(Math.max(0, needed - least) / WIDTH_STEP) * WIDTH_STEP, MOST_WIDTH),
    height: card.shape === 'namespace' ? HEIGHT_WITH_STATE_BAR : HEIGHT,
    below: rows * FOOTER_ROW_HEIGHT,
  };
}

const SHORT_KINDS = new Map([
  ['HorizontalPodAutoscaler', 'HPA'],
  ['VerticalPodAutoscaler', 'VPA'],
  ['PodDisruptionBudget', 'PDB'],
  ['PersistentVolumeClaim', 'PVC'],
  ['CustomResourceDefinition', 'CRD'],
  ['MutatingWebhookConfiguration', 'MutatingWebhook'],
  ['ValidatingWebhookConfiguration', 'ValidatingWebhook'],
]);

/** What people call the kinds whose full names would make a card twice as wide. */
export function shortKind(kind: string): string {
  return SHORT_KINDS.get(kind) ?? kind;
}

/** A slightly generous estimate for Inter. Measuring would make the layout depend on when the font arrives. */
export function textWidth(text: string, fontSize: number): number {
  let ems = 0;
  for (const character of text) {
    if (/[ijl.,:' ]/.test(character)) ems += 0.3;
    else if (/[ftr1/-]/.test(character)) ems += 0.44;
    else if (/[mwMW]|[^ -ɏ]/.test(character)) ems += 0.94;
    else ems += /[A-Z]/.test(character) ? 0.72 : 0.63;
  }
  return ems * fontSize;
}
