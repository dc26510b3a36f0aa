import * as z from 'zod';
import { RULES } from '@/lib/analysis';
import { acceptRule, type AcceptRule } from '@/lib/analysis/acceptances/settings';
import { driftSettings } from '@/lib/analysis/drift/settings';
import { compile, type Expression } from '@/lib/analysis/health/user-rules';
import { durationOf } from '@/lib/k8s/duration';
import { EDGE_TYPES, type EdgeType } from '@/lib/k8s/edge-types';
import { globPattern } from '@/lib/k8s/glob';
import { CATEGORIES, STATES } from '@/lib/k8s/vocabulary';
import { notifyEntry } from './notify';
import { parsePath } from './path';

/** Ownership comes only from owner references, and the map assumes that `selects` edges start at a Service. */
const DECLARABLE_TYPES = (Object.keys(EDGE_TYPES) as EdgeType[]).filter((type) => !['owns', 'selects'].includes(type));

const GROUP_AND_KIND = /^(?!v\d+((alpha|beta)\d+)?\/)[a-z0-9]([a-z0-9.-]*[a-z0-9])?\/[A-Z][A-Za-z0-9]*$/;

const kindKey = z
  .string()
  .regex(GROUP_AND_KIND, 'must be group/Kind with no version, such as example.com/Database or core/Secret');

const path = z.string().transform((text, context) => {
  const steps = parsePath(text);
  if (steps === undefined) context.addIssue('must be a field path, such as spec.users[].passwordSecret');
  return steps ?? z.NEVER;
});

/** A key with nothing under it is null in YAML, and means the same as leaving it out. */
function orEmpty<T extends z.ZodType>(schema: T, empty: unknown): z.ZodType<z.output<T>> {
  return z.preprocess((value) => value ?? empty, schema);
}

const reference = z
  .strictObject({
    field: path.optional(),
    selector: path.optional(),
    to: kindKey,
    type: z.enum(DECLARABLE_TYPES).default('uses'),
    optional: z.boolean().default(false),
  })
  .refine(({ field, selector }) => (field === undefined) !== (selector === undefined), {
    error: 'must have either "field" or "selector"',
  });

const NOT_A_DEADLINE = 'must be a duration such as 90s, 10m or 1h30m, or never';

/** In milliseconds. */
const deadline = z.unknown().transform((text, context) => {
  if (text === 'never') return Infinity;
  const milliseconds = typeof text === 'string' ? durationOf(text) : 0;
  if (milliseconds === 0) context.addIssue(NOT_A_DEADLINE);
  return milliseconds;
});

function expression(type: 'bool' | 'string'): z.ZodType<Expression> {
  return z.string().transform((source, context) => {
    const result = compile(source, type);
    if (!('fault' in result)) return result;
    context.addIssue(result.fault);
    return z.NEVER;
  });
}

const stateRule = z.strictObject({
  when: expression('bool').optional(),
  // Only a deletion timestamp makes an object terminating.
  state: z.enum(STATES).exclude(['terminating']),
  reason: z.string().optional(),
  detail: expression('string').optional(),
});

const stateRules = z.array(stateRule).superRefine((rules, context) => {
  const unreached = rules.findIndex(({ when }) => when === undefined) + 1;
  if (unreached === 0 || unreached === rules.length) return;
  context.addIssue({
    code: 'custom',
    path: [unreached],
    message: 'is never reached: the rule before it has no "when"',
  });
});

const kindSettings = z.strictObject({
  category: z.enum(CATEGORIES).optional(),
  namespaced: z.boolean().optional(),
  references: orEmpty(z.array(reference), []),
  rules: orEmpty(stateRules, []),
  stalledAfter: deadline.optional(),
});

const namePatterns = orEmpty(z.array(z.string().regex(/\w/, 'must be a name, in which * stands for any text')), []);

const maskingSettings = z.strictObject({ names: namePatterns, exempt: namePatterns });

function namesRule({ rule = '*' }: AcceptRule): boolean {
  return RULES.some(({ id }) => globPattern([rule]).test(id));
}

/** `driftmap.yaml`. A setting for one kind goes in `kindSettings`; any other gets a key beside `kinds`. */
export const configSchema = orEmpty(
  z.strictObject({
    kinds: orEmpty(z.record(kindKey, orEmpty(kindSettings, {})), {}),
    stalledAfter: deadline.optional(),
    accept: orEmpty(
      z.array(acceptRule.refine(namesRule, { path: ['rule'], error: 'is no rule; docs/rules.md lists them' })),
      [],
    ),
    drift: orEmpty(driftSettings, {}),
    masking: orEmpty(maskingSettings, {}),
    notify: orEmpty(z.array(notifyEntry), []),
  }),
  {},
);

export type Config = z.output<typeof configSchema>;
export type KindSettings = z.output<typeof kindSettings>;
export type ReferenceSettings = z.output<typeof reference>;

export const DEFAULT_CONFIG: Config = configSchema.parse({});
