import { nameWithKind, type ObjectId } from '@/lib/k8s/identity';
import { listed } from '@/lib/k8s/text';
import type { LocalFinding, NamedTarget, Reference, RuleContext, Summary } from './definition';
import { hasSubstitute } from './substitutes';

/** An unresolved reference: a missing object, or a missing key of an existing object. */
export type Lack = { target: ObjectId; key?: string; field: string; objectExists: boolean; isBinary?: boolean };

/**
 * The required references that are provably missing. Inferred and optional references, and dormant objects, are
 * skipped.
 */
export function lacksOf(subject: Summary, ctx: RuleContext): Lack[] {
  if (subject.facts.dormant || subject.health.state === 'terminating') return [];
  return subject.references.flatMap((reference) =>
    'id' in reference && !reference.optional && !reference.inferred ? lackOf(subject, reference, ctx) : [],
  );
}

function lackOf(subject: Summary, reference: NamedTarget & Pick<Reference, 'type'>, ctx: RuleContext): Lack[] {
  const { id, key, field } = reference;
  const [target] = ctx.targets(reference);
  const isBinary = reference.type === 'reads-env' && target?.facts.binaryKeys?.includes(key ?? '') === true;
  const fails = target
    ? key !== undefined && (target.facts.keys?.includes(key) === false || isBinary)
    : ctx.presence(id) === 'missing' && !hasSubstitute(subject, reference, ctx);
  return fails ? [{ target: id, key, field, objectExists: target !== undefined, isBinary }] : [];
}

/** "key url in ConfigMap web-config, which does not exist". `keys` may list several missing keys of that object. */
export function describeLack(
  { target, key, objectExists, isBinary }: Lack,
  keys = key === undefined ? [] : [key],
): string {
  const noun = keys.length === 1 ? 'key' : 'keys';
  const what = keys.length === 0 ? nameWithKind(target) : `${noun} ${listed(keys)} in ${nameWithKind(target)}`;
  if (isBinary) return `${what}, which has it only in binaryData, where a variable cannot read it`;
  return `${what}, which ${objectExists ? `has no such ${noun}` : 'does not exist'}`;
}

export function missingReferences(subject: Summary, ctx: RuleContext): LocalFinding[] {
  return lacksOf(subject, ctx).map((lack) => ({
    rule: 'missing-reference',
    severity: 'warning',
    message: `${nameWithKind(subject.id)} needs ${describeLack(lack)}`,
    field: lack.field,
    related: [lack.target],
  }));
}
