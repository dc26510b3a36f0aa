// What a card says. The map, its list and every export draw from this.
import { countsInWords, worstOf } from '@/lib/k8s/state-counts';
import { listed } from '@/lib/k8s/text';
import { showsState, type State } from '@/lib/k8s/vocabulary';
import { isMissing } from './map-list';
import type { Card, Frame, Pod } from './map-view';

export const CHANGE_WORDS = { created: 'added', changed: 'changed', deleted: 'removed' };
export const MOST_PARTS = 5;

/** The word in a card's corner, with a state's shape if the word is a state. */
export type Status = { word: string; shape?: State; colour: State | 'drift' | 'muted' };
/** A row below a card: why it is in trouble, or one of its unhealthy pods. */
export type FooterRow = { text: string; pod?: Pod & { suffix: string } };

export function isRollUp({ shape }: Card): boolean {
  return shape === 'namespace' || shape === 'fold';
}

export function fullNameOf({ namespace, name }: Card): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

function isLoud(card: Card): boolean {
  return isMissing(card) || ['degraded', 'progressing', 'terminating'].includes(card.state);
}

export function toneOf(card: Card): State | 'warning' {
  if (isMissing(card)) return 'degraded';
  return isLoud(card) || card.warning === undefined ? card.state : 'warning';
}

/** The state whose colour an export gives the card. Exports have none for a warning. */
export function exportedStateOf(card: Card): State {
  const tone = toneOf(card);
  return tone === 'warning' ? 'progressing' : tone;
}

/** Whether the outline takes the card's tone, whether the fill does, and whether the outline is dashed. */
export function lookOf(card: Card): { isOutlined: boolean; isTinted: boolean; isDashed: boolean } {
  return {
    isOutlined: isLoud(card) || card.warning !== undefined,
    isTinted: toneOf(card) === 'degraded',
    isDashed: card.presence === 'missing' || card.presence === 'unseen',
  };
}

export function statusOf(card: Card): Status | undefined {
  const { shape, change, counts } = card;
  if (change) {
    const colour = change === 'changed' ? 'drift' : change === 'created' ? 'converged' : 'degraded';
    return { word: CHANGE_WORDS[change], colour };
  }
  // A failure inside an application is shown in preference to its owner being unseen.
  const presence = isLoud(card) && card.presence === 'unseen' ? 'present' : card.presence;
  if (!showsState({ presence, state: card.state })) {
    return { word: presence, colour: isMissing(card) ? 'degraded' : 'muted' };
  }
  const isMany = shape === 'pods' || (isRollUp(card) && card.state !== 'terminating');
  const state = isMany ? worstOf(counts) : card.state;
  if (state === 'static') return undefined;
  if (state === 'converged') return { word: state, shape: state, colour: 'muted' };
  return { word: isMany ? countsInWords({ [state]: counts[state] }) : state, shape: state, colour: state };
}

/** An unknown state is not a failure, so only the inspector explains it. */
export function troubleOf({ state, reason, warning }: Card): string | undefined {
  return (state === 'converged' || state === 'static' || state === 'unknown' ? undefined : reason) ?? warning;
}

export function footerOf(card: Card): FooterRow[] {
  const trouble = troubleOf(card);
  if (trouble !== undefined) return [{ text: trouble }];
  return (card.pods?.out ?? []).map((pod) => ({
    text: pod.reason ?? pod.state,
    // Siblings differ only in how their names end.
    pod: { ...pod, suffix: pod.name.slice(pod.name.lastIndexOf('-') + 1) },
  }));
}

/** "+12": the pods that have neither a dot nor a row. */
export function morePodsOf({ total, dots, out }: NonNullable<Card['pods']>): string | undefined {
  const rest = total - dots.length - out.length;
  return rest > 0 ? `+${rest.toLocaleString('en-US')}` : undefined;
}

export function partLabel({ kind, names, count, missing }: NonNullable<Card['parts']>[number]): string {
  const more = count > names.length ? [`${count - names.length} more`] : [];
  return `${missing ? 'Missing ' : ''}${kind} ${listed([...names, ...more], Infinity)}`;
}

/** A frame's title, with the state of the release or Node that it stands for. */
export function frameCaption({ title, node }: Frame): string {
  return node === undefined || node.state === 'static' ? title : `${title} · ${node.state}`;
}
