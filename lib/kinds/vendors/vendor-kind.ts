import type { Field } from '@/lib/k8s/field';
import { own } from '@/lib/k8s/json';
import type { State } from '@/lib/k8s/vocabulary';
import { awaitingController, specGap } from '@/lib/kinds/conditions';
import { conventionalNames } from '@/lib/kinds/conventions';
import type { KindDefinition } from '@/lib/kinds/definition';
import { genericHealth } from '@/lib/kinds/generic-health/generic';
import { NO_STATUS } from '@/lib/kinds/generic-health/status-promise';
import type { Health } from '@/lib/kinds/health';

/** The generic rules, for a kind that is known to get a status. */
export function healthReconciled(object: Field): Health {
  const health = genericHealth(object);
  // Some CRDs default `observedGeneration` to -1, which means that no controller has seen the object.
  const status = object.get('status');
  const isUnobserved =
    health.reason === NO_STATUS || (status.keys.length === 1 && status.get('observedGeneration').number === -1);
  return isUnobserved && health.state !== 'suspended' ? awaitingController(object) : health;
}

/** A namespaced kind that a controller reconciles. Unless it lists its references, they are guessed by convention. */
export function vendorKind(
  definition: Pick<KindDefinition, 'key' | 'category'> & Partial<KindDefinition>,
): KindDefinition {
  return { namespaced: true, health: healthReconciled, relationships: conventionalNames, ...definition };
}

/** The health that a documented phase stands for, or undefined for any other. */
export function phaseHealth(phase: Field, states: Record<string, State>, detail?: string): Health | undefined {
  const word = String(phase.intOrString);
  const state = own(states, word);
  if (state === undefined) return undefined;
  if (state === 'converged') return { state };
  const wanted = Object.keys(states).find((each) => states[each] === 'converged') ?? null;
  return {
    state,
    reason: word,
    detail,
    gaps: [specGap(wanted, phase.path, word)],
  };
}
