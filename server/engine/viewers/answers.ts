import { groupBy } from '@/lib/k8s/collections';
import type { Answer, Question } from './reviews';

/** Up to this many allowed answers are all rechecked at each renewal. */
const GRANTS_PER_RENEWAL = 300;
const REFUSALS_PER_RENEWAL = 100;
/** Bounds the new access reviews in one survey, so that a viewer need not wait for all. Later surveys send the rest. */
const NEW_PER_SURVEY = 2000;

type Held = Answer & { question: Question; isDue: boolean };
export type Ask = (question: Question) => Promise<Answer>;
export type Allows = (question: Question) => Promise<boolean>;

/** Caches one viewer's SubjectAccessReview results, and tracks which are due for a recheck. */
export class Answers {
  /** In the order in which they were last checked, oldest first. */
  private readonly held = new Map<string, Held>();

  /** Marks the answers in these namespaces for a recheck. A null among them marks all answers. */
  doubt(namespaces: ReadonlySet<string | null>): void {
    for (const held of this.held.values()) {
      held.isDue ||= namespaces.has(null) || namespaces.has(held.question.namespace ?? null);
    }
  }

  /**
   * Chooses the answers that a renewal rechecks. An allowed answer may be skipped only if RBAC granted it and RBAC
   * objects are being watched. Even then, one answer for each binding is rechecked.
   */
  age(isRbacWatched: boolean): void {
    const all = [...this.held.values()];
    const grants = all.filter(({ allowed }) => allowed);
    const due = [
      ...all.filter(({ allowed }) => !allowed).slice(0, REFUSALS_PER_RENEWAL),
      ...grants.slice(0, GRANTS_PER_RENEWAL),
      ...[...groupBy(grants, ({ binding }) => binding)].flatMap(([binding, given]) =>
        binding !== undefined && isRbacWatched ? [given[0]] : given,
      ),
    ];
    for (const held of due) held.isDue = true;
  }

  /**
   * Runs a survey against the cache, and evicts the answers that it did not use. Questions beyond `NEW_PER_SURVEY`
   * count as denied.
   */
  async use<T>(ask: Ask, survey: (allows: Allows) => Promise<T>): Promise<{ result: T; isComplete: boolean }> {
    await this.askDue(ask);
    const used = new Set<string>();
    let unknown = 0;
    const result = await survey(async (question) => {
      const key = keyOf(question);
      used.add(key);
      const known = this.held.get(key);
      if (known) return known.allowed;
      return ++unknown <= NEW_PER_SURVEY && (await this.learn(ask, question)).allowed;
    });
    const isComplete = unknown <= NEW_PER_SURVEY;
    if (isComplete) for (const key of this.held.keys()) if (!used.has(key)) this.held.delete(key);
    return { result, isComplete };
  }

  private async askDue(ask: Ask): Promise<void> {
    const due = [...this.held.values()].filter(({ isDue }) => isDue);
    const changed = new Set<string>();
    await Promise.all(
      due.map(async ({ question, binding }) => {
        const answer = await this.learn(ask, question);
        if (binding !== undefined && binding !== answer.binding) changed.add(binding);
      }),
    );
    // If one grant of a binding has changed, recheck all its other grants.
    const rest = [...this.held.values()].filter(({ binding }) => binding !== undefined && changed.has(binding));
    await Promise.all(rest.map(({ question }) => this.learn(ask, question)));
  }

  private async learn(ask: Ask, question: Question): Promise<Answer> {
    const answer = await ask(question);
    this.held.delete(keyOf(question));
    this.held.set(keyOf(question), { ...answer, question, isDue: false });
    return answer;
  }
}

function keyOf({ verb, group, resource, subresource = '', namespace = '' }: Question): string {
  return `${verb} ${group} ${resource} ${subresource} ${namespace}`;
}
