import type { MaskingSettings } from '@/lib/config/masking';
import { DECODED_CERTIFICATES } from '@/lib/k8s/certificate';
import { DECODED_RELEASE, type HelmRevision } from '@/lib/k8s/declaration';
import { isEventId } from '@/lib/k8s/events';
import { Field } from '@/lib/k8s/field';
import { idOf, kindKeyOf, objectId, type KindKey, type KubeObject } from '@/lib/k8s/identity';
import { own, type JsonObject } from '@/lib/k8s/json';
import { CONFIG_MAP } from '@/lib/k8s/kind-keys';
import { REDACTED } from '@/lib/k8s/redaction';
import type { Problem, SourceEvent } from '@/lib/k8s/source-event';
import { REFERENCE_FIELDS } from '@/lib/kinds/operators/reference-fields';
import { holdsDecoded } from '@/lib/store/stored-text';
import { certificatesIn } from './certificates';
import { LogMasker } from './credentials/log-masker';
import { CredentialNames } from './credentials/names';
import { ObjectMasker } from './credentials/object-masker';
import { maskText } from './credentials/text';
import type { Mask } from './credentials/values';
import { DigestKey } from './digest-key';
import { revisionIn } from './helm-record';
import { redactSecret, VALUE_SECTIONS } from './redact-secret';
import { withoutRefusals } from './refusals';

/** Raise it when the built-in rules find more, so that stored history and baselines are masked again. */
const RULES_VERSION = 3;
const DEFAULT_SETTINGS: MaskingSettings = { names: [], exempt: [], references: {} };
/** The API groups of workloads and their configuration. */
const WORKLOAD_API = /^(v1$|(apps|batch)\/)/;

const hide: Mask = () => REDACTED;

/**
 * Replaces Secret values and other credentials with keyed digests. No object may be stored or passed on before this.
 * Idempotent, so objects that were redacted at their source pass through.
 */
export class Redactor {
  private readonly names: CredentialNames;
  private readonly masker: ObjectMasker;

  constructor(
    readonly key: DigestKey = new DigestKey(),
    readonly settings: MaskingSettings = DEFAULT_SETTINGS,
  ) {
    this.names = new CredentialNames(settings);
    this.masker = new ObjectMasker(this.names);
  }

  /** Identifies the masking rules: it differs between redactors that would mask different things. */
  get rules(): string {
    return JSON.stringify([RULES_VERSION, this.settings]);
  }

  event(event: SourceEvent, withSuperseded = false): SourceEvent {
    switch (event.type) {
      case 'upsert':
        return { ...event, object: this.object(event.object, withSuperseded) };
      case 'desired': {
        const changed = event.changed.map((each) => ({ ...each, object: this.values(each.object) }));
        return { ...event, changed, problems: event.problems.map((problem) => this.problem(problem)) };
      }
      case 'unreadable':
        return { ...event, problem: this.problem(event.problem) };
      case 'connection': {
        const { problem } = event.connection;
        return problem ? { ...event, connection: { ...event.connection, problem: this.problem(problem) } } : event;
      }
      case 'coverage': {
        const { message } = event.coverage;
        return message ? { ...event, coverage: { ...event.coverage, message: this.message(message) } } : event;
      }
      default:
        return event;
    }
  }

  /** Returns the same object if it holds no credential and no certificate. `withSuperseded` also decodes Helm's old records. */
  object(object: KubeObject, withSuperseded = false): KubeObject {
    const [masked, certificates] = [this.values(object), certificatesIn(object)];
    const safe = certificates.length > 0 ? { ...masked, [DECODED_CERTIFICATES]: certificates } : masked;
    const revision = isSecret(object) || isHelmRecord(object) ? revisionIn(object, withSuperseded) : undefined;
    if (revision === undefined) return safe;
    const objects = revision.objects.map((declared) => this.values(declared));
    const description = revision.description && this.message(revision.description);
    return { ...safe, [DECODED_RELEASE]: { ...revision, description, objects } satisfies HelmRevision };
  }

  /** One for each log that is followed. */
  logMasker(): LogMasker {
    return new LogMasker(this.names);
  }

  /** Masks the credentials in prose, such as an error or a person's note. */
  message(text: string): string {
    return maskText(text, { names: this.names, mask: hide, isProse: true });
  }

  /** A parser's or a server's error may quote its input. */
  private problem(problem: Problem): Problem {
    return { ...problem, message: this.message(problem.message) };
  }

  private values(object: KubeObject): KubeObject {
    if (holdsDecoded(object)) {
      // The graph trusts what it finds under these keys, so only redaction may put them there.
      const { [DECODED_RELEASE]: release, [DECODED_CERTIFICATES]: certificates, ...rest } = object;
      return this.values(rest);
    }
    const kind = kindKeyOf(object.apiVersion, object.kind);
    // Events are never compared, so their messages need no digests.
    const mask = isEventId(`${kind}/`) ? hide : this.maskFor(object, kind);
    const job = {
      mask,
      references: own(this.settings.references, kind),
      referenceFields: REFERENCE_FIELDS.get(kind),
      replace: this.embedded,
    };
    if (!isSecret(object) && !isHelmRecord(object)) return this.masker.mask(withoutRefusals(object), job) as KubeObject;
    const id = idOf(object);
    const safe = redactSecret(object, (entry, value) => this.key.digest(id, entry, value));
    return this.masker.mask(safe, job) as KubeObject;
  }

  /**
   * Digests are scoped to the namespace, so that a Deployment, its ReplicaSets and its pods agree, and nobody can test
   * a guess from another namespace. Other API groups are scoped by kind and name, since their manifests may be given
   * the wrong namespace.
   */
  private maskFor({ apiVersion, metadata }: KubeObject, kind: KindKey): Mask {
    return (name, credential) => {
      const scope = WORKLOAD_API.test(apiVersion) ? (metadata.namespace ?? '') : `${kind} ${metadata.name}`;
      return this.key.digest(scope, name, credential);
    };
  }

  /** Templates, policies and multi-cluster wrappers carry whole Secrets inside them. */
  private readonly embedded = (map: JsonObject): JsonObject => {
    if (!isSecret(map)) return map;
    const { namespace, name = '' } = new Field(map).get('metadata').stringMap;
    const id = objectId('embedded/Secret', namespace, name);
    return redactSecret(map, (entry, bytes) => this.key.digest(id, entry, bytes));
  };
}

/** A file may misspell the kind or the version. A custom kind that is merely called Secret has no values. */
function isSecret(value: JsonObject): boolean {
  const { apiVersion, kind } = value;
  if (typeof kind !== 'string' || !/^secrets?$/i.test(kind)) return false;
  const isCore = typeof apiVersion === 'string' && kindKeyOf(apiVersion, kind).startsWith('core/');
  return VALUE_SECTIONS.some((section) => section in value) || (isCore && 'metadata' in value);
}

/** Helm can keep its release records, with the Secrets that they hold, in ConfigMaps. Helm 2 always did. */
function isHelmRecord(object: KubeObject): boolean {
  if (kindKeyOf(object.apiVersion, object.kind) !== CONFIG_MAP) return false;
  const { owner, OWNER } = new Field(object).get('metadata', 'labels').stringMap;
  return (owner === 'helm' || OWNER === 'TILLER') && new Field(object).get('data', 'release').exists;
}
