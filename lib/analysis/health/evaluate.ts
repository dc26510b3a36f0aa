import { nameWithKind } from '@/lib/k8s/identity';
import { formatTime } from '@/lib/k8s/text';
import type { Finding } from '@/lib/k8s/wire';
import type { KindDefinition, LocalFinding, RuleContext, Summary } from '@/lib/kinds/definition';
import type { Health } from '@/lib/kinds/health';
import { missingReferences } from '@/lib/kinds/missing-references';
import { isFromBackup, STRIPPED } from '@/lib/kinds/stripped-status';
import { NOT_EVALUATED, unreadable } from '@/lib/store/summarize';
import { stalled } from './stalled';

export type Evaluation = { health: Health; findings: readonly Finding[] };

/** One shared empty array, since most objects have no findings. */
export const NO_FINDINGS: readonly Finding[] = [];

/** An object's final health and its own findings, from itself and its neighbours. */
export function evaluate(subject: Summary, definition: KindDefinition, ctx: RuleContext): Evaluation {
  try {
    const { state, reason, configured } = subject.health;
    const usesContext = subject.applied && state !== 'terminating' && !configured && reason !== NOT_EVALUATED;
    const found = (usesContext ? definition.healthInContext?.(subject, ctx) : undefined) ?? subject.health;
    const health = isFromBackup(subject, found, ctx) ? STRIPPED : found;
    const findings = [
      ...degraded(subject, health),
      ...stalled(subject, health, definition, ctx),
      ...missingReferences(subject, ctx),
      ...(definition.check?.(subject, ctx) ?? []),
    ];
    return {
      health,
      findings: findings.length > 0 ? findings.map((finding) => identified(subject, finding)) : NO_FINDINGS,
    };
  } catch (error) {
    return { health: unreadable(error), findings: [] };
  }
}

function degraded(subject: Summary, { state, reason, since }: Health): LocalFinding[] {
  if (state !== 'degraded') return [];
  const message = `${nameWithKind(subject.id)} is degraded${reason === undefined ? '' : `: ${reason}`}`;
  return [{ rule: 'degraded', severity: 'error', message, since: formatTime(since) }];
}

function identified(subject: Summary, finding: LocalFinding): Finding {
  const id = [finding.rule, subject.id, finding.field].filter((part) => part !== undefined).join(' ');
  return { id, object: subject.id, ...finding };
}
