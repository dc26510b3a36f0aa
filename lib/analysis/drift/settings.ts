import * as z from 'zod';

const pattern = z.string().min(1);

export type IgnoreRule = {
  kind?: string;
  namespace?: string;
  name?: string;
  field?: string;
  manager?: string;
  /** Why the difference is ignored. Only for display. */
  reason?: string;
};

const ignoreRule: z.ZodType<IgnoreRule> = z
  .strictObject({
    kind: pattern.optional(),
    namespace: pattern.optional(),
    name: pattern.optional(),
    field: pattern.optional(),
    manager: pattern.optional(),
    reason: z.string().optional(),
  })
  .refine(({ reason, ...conditions }) => Object.keys(conditions).length > 0, {
    error: 'must have at least one of "kind", "namespace", "name", "field" and "manager"',
  });

function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess((value) => value ?? [], z.array(item));
}

/** The `drift` section of `driftmap.yaml`. */
export const driftSettings = z.strictObject({
  ignore: listOf(ignoreRule),
  /** Extra field managers that act for a person. */
  handManagers: listOf(pattern),
  /** Field managers that never count as a person, whatever their name suggests. */
  controllerManagers: listOf(pattern),
});

export type DriftSettings = z.output<typeof driftSettings>;

export const DEFAULT_DRIFT_SETTINGS: DriftSettings = driftSettings.parse({});
