// Parses one audit log line into who wrote what and when. Only an object's name is taken from a body.
import * as z from 'zod';
import type { AuditedWrite } from '@/lib/analysis/audit/write';
import { Field } from '@/lib/k8s/field';
import { tryParseJson, type Json } from '@/lib/k8s/json';

/** The API names a resource, such as `deployments`, where Driftmap names a kind. The core group is empty. */
export type LoggedWrite = {
  group: string;
  resource: string;
  namespace?: string;
  name?: string;
  write: Omit<AuditedWrite, 'loggedSince'>;
};

/** `logged` is absent if the event changed nothing. */
export type ParsedEvent = { at: number; logged?: LoggedWrite };

const WRITE_VERB = /"verb"\s*:\s*"(create|update|patch|delete|deletecollection)"/;
const EVENT_START = '{"kind":"Event"';
/** These subresources take POST requests, but change no object. */
const NOT_WRITES = new Set(['exec', 'attach', 'portforward', 'proxy', 'token']);
const LONGEST_MANAGER = 128;

/** A log shipper may reformat times. A time without a zone is rejected as ambiguous. */
const time = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-]\d\d:?\d\d)$/)
  .transform((text) => Date.parse(text))
  .pipe(z.number());
const name = z.string().max(1024);
const identity = z.object({ username: name.optional() }).nullish();
const eventSchema = z.object({
  auditID: name,
  stage: z.string(),
  verb: z.string(),
  requestURI: z.string(),
  user: identity,
  impersonatedUser: identity,
  userAgent: z.string().nullish(),
  objectRef: z.object({ apiGroup: name, resource: name, subresource: name, namespace: name, name }).partial().nullish(),
  responseStatus: z.object({ code: z.coerce.number().optional() }).nullish(),
  requestReceivedTimestamp: time,
  stageTimestamp: time,
  requestObject: z.custom<Json>().optional(),
  responseObject: z.custom<Json>().optional(),
});
type AuditEvent = z.infer<typeof eventSchema>;

/** Most lines are reads. This recognises one from the start of the line, without parsing it. */
export function isRead(line: string): boolean {
  return line.includes('"auditID"') && line.includes('"verb"') && !WRITE_VERB.test(line);
}

/** Undefined for a line that is no audit event. */
export function parseEvent(line: string): ParsedEvent | undefined {
  // An API server that was killed mid-line appends its next event to the same line.
  const value = tryParseJson(line) ?? tryParseJson(line.slice(Math.max(0, line.lastIndexOf(EVENT_START))));
  const { data: event } = eventSchema.safeParse(value);
  return event && { at: event.requestReceivedTimestamp, logged: writeIn(event) };
}

function writeIn(event: AuditEvent): LoggedWrite | undefined {
  const { apiGroup: group = '', resource, subresource, namespace, name } = event.objectRef ?? {};
  const [action, user, as] = [actionOf(event), event.user?.username, event.impersonatedUser?.username];
  const query = new URLSearchParams(/\?(.*)/s.exec(event.requestURI)?.[1]);
  if (action === undefined || !resource || !user || NOT_WRITES.has(subresource ?? '')) return undefined;
  if (query.has('dryRun') || (action === 'delete' && asksForDryRun(event))) return undefined;
  const manager = query.get('fieldManager') || (event.userAgent?.split('/')[0] ?? '');
  const write: LoggedWrite['write'] = {
    auditId: event.auditID,
    action,
    user: as ? { name: user, as } : { name: user },
    manager: manager.slice(0, LONGEST_MANAGER) || 'unknown',
    subresource: subresource || undefined,
    began: event.requestReceivedTimestamp,
    ended: event.stageTimestamp,
  };
  const generated = action === 'create' ? new Field(event.responseObject).get('metadata', 'name').string : undefined;
  return { group, resource, namespace, name: name || generated, write };
}

function actionOf({ stage, verb, objectRef, responseStatus }: AuditEvent): AuditedWrite['action'] | undefined {
  const code = responseStatus?.code ?? 0;
  if (stage !== 'ResponseComplete' || code < 200 || code > 299) return undefined;
  if (verb === 'delete' || verb === 'deletecollection') return 'delete';
  if (verb !== 'create' && verb !== 'update' && verb !== 'patch') return undefined;
  if (objectRef?.subresource) return objectRef.subresource === 'eviction' ? 'delete' : 'update';
  return verb === 'create' || code === 201 ? 'create' : 'update';
}

/** A delete's options travel in its body, which a log at the Metadata level lacks. */
function asksForDryRun({ requestObject }: AuditEvent): boolean {
  const body = new Field(requestObject);
  return [body, body.get('deleteOptions')].some((options) => options.get('dryRun').strings.length > 0);
}
