import * as z from 'zod';
import { RULES } from '@/lib/analysis';
import { durationOf } from '@/lib/k8s/duration';
import { globPattern } from '@/lib/k8s/glob';
import { SEVERITIES } from '@/lib/k8s/vocabulary';

/** Undefined unless it is an http or https URL. */
export function webhookUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** One glob, or a list of them. */
const globs = z.preprocess(
  (value) => (typeof value === 'string' ? [value] : value),
  z.array(z.string().min(1, 'must not be empty')).min(1, 'must not be empty'),
);

const match = z.strictObject({
  rule: globs
    .refine((given) => given.every((glob) => RULES.some(({ id }) => globPattern([glob]).test(id))), {
      error: 'is no rule; docs/rules.md lists them',
    })
    .optional(),
  namespace: globs.optional(),
  cluster: globs.optional(),
  /** The minimum severity. */
  severity: z.enum(SEVERITIES).default('warning'),
});

/** In milliseconds. */
const after = z.unknown().transform((value, context) => {
  const text = typeof value === 'string' || value === 0 ? String(value) : '';
  if (durationOf(text) === 0 && !/^0[smhd]?$/.test(text)) context.addIssue('must be a duration such as 0s, 90s or 2m');
  return durationOf(text);
});

/** An entry of `notify` in `driftmap.yaml`. A URL is a credential, so no message repeats it. */
export const notifyEntry = z
  .strictObject({
    url: z.string().refine(webhookUrl, 'must be an http or https URL').optional(),
    urlFile: z
      .string()
      .refine((path) => path !== '' && !path.includes('://'), 'must be the path of a file that holds the URL')
      .optional(),
    urlEnv: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable')
      .optional(),
    format: z.enum(['json', 'slack', 'alertmanager']).default('json'),
    after: after.prefault('2m'),
    match: z.preprocess((value) => value ?? {}, match),
  })
  .refine(({ url, urlFile, urlEnv }) => [url, urlFile, urlEnv].filter((each) => each !== undefined).length === 1, {
    error: 'must have one of "url", "urlFile" and "urlEnv"',
  });

export type NotifyEntry = z.output<typeof notifyEntry>;
