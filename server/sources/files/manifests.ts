import { Field } from '@/lib/k8s/field';
import { kindKeyOf, type KubeObject } from '@/lib/k8s/identity';
import { isRecord, tryParseJson, type Json, type JsonObject } from '@/lib/k8s/json';
import type { Problem } from '@/lib/k8s/source-event';
import type { KindCatalog } from '@/lib/kinds/catalog';
import { decodeText } from '@/server/platform/text/decode-text';
import { parseDocuments, type ParsedDocument } from '@/server/platform/text/documents';
import type { Steps } from '@/server/platform/text/line-finder';
import { withoutLogs } from './cluster-info-dump';
import type { InputFile } from './input-files';
import { insightsType, isInsightsExcerpt } from './insights-archive';
import { mendSlips } from './slips';

/** An object as a file declares it, not yet redacted. */
export type Manifest = {
  object: KubeObject;
  file: string;
  /** The line of a field, such as `['spec', 'replicas']`, or of the object itself. */
  lineOf: (steps?: Steps) => number;
};

export type TypeMeta = { apiVersion?: string; kind?: string };

export type FileContent = {
  manifests: Manifest[];
  problems: Problem[];
  /** The lists in the file, empty ones too. `isWhole` is false for one page of a longer list. */
  lists: (TypeMeta & { isBare: boolean; isWhole: boolean })[];
};

/** Tools whose own settings look like objects. No API server serves them. */
const TOOL_SETTINGS = /^(kustomize\.config\.k8s\.io|kpt\.dev|skaffold|kind\.x-k8s\.io|k3d\.io|backstage\.io)\//;
/** Metadata that only an API server sets. */
const SERVER_SET = ['uid', 'resourceVersion', 'creationTimestamp', 'selfLink'];
const TEMPLATE_FIX = 'If this is a template, render it first: helm template CHART | driftmap --from -';

/**
 * Finds the objects in one file. `itemType` is for items without a kind. `linesBefore` offsets the line numbers in
 * problems.
 */
export function readManifests(
  file: InputFile,
  catalog: KindCatalog,
  itemType: TypeMeta = {},
  linesBefore = 0,
): FileContent {
  const content: FileContent = { manifests: [], problems: [], lists: [] };
  const { text, cutAt } = withoutLogs(decodeText(file.content));
  if (!file.named && (isCommentedJson(file.path, text) || isInsightsExcerpt(file.path))) return content;
  const fix = /\{\{-? *[.$a-z]/.test(text) ? { fix: TEMPLATE_FIX } : {};
  const report = (line: number, cause: string): void => {
    content.problems.push({ message: `${file.path}:${linesBefore + line}: ${cause}.`, ...fix });
  };

  const visit = (document: ParsedDocument, value: Json, steps: Steps, inherited: TypeMeta, listed: boolean): void => {
    if (value === null) return;
    const lineOf = (inner: Steps = []): number => document.lineOf([...steps, ...inner]);
    const list = asList(value, inherited);
    if (list) {
      const isBare = Array.isArray(value);
      content.lists.push({ ...list.type, isBare, isWhole: !new Field(value).get('metadata', 'continue').string });
      list.items.forEach((item, index) => {
        visit(document, item, [...steps, ...(isBare ? [] : ['items']), index], list.type, listed || list.isDeclared);
      });
      return;
    }
    const byPlace =
      isRecord(value) && value.kind === undefined && isDumped(value) ? insightsType(file.path) : undefined;
    const typed = isRecord(value) ? { ...value, ...typeOf(value, { ...byPlace, ...inherited }) } : {};
    if (!listed && !resemblesObject(typed, catalog)) {
      if (file.named) report(lineOf(), whyForeign(typed));
      return;
    }
    const fault = findFault(typed) ?? findMiscasedKind(typed, catalog);
    if (fault) {
      report(lineOf(fault.steps), fault.cause);
      return;
    }
    const object = normalized(typed);
    for (const slip of mendSlips(object, catalog)) report(lineOf(slip.steps), slip.cause);
    content.manifests.push({ object, file: file.path, lineOf });
  };

  for (const document of parseDocuments(text)) {
    if ('cause' in document) report(document.line, document.cause);
    else visit(document, document.value, [], itemType, false);
  }
  if (cutAt !== undefined) report(cutAt, 'this log never ends, so the dump is cut short');
  return content;
}

/** Recognises JSON with comments, such as tsconfig.json, which is not meant for a cluster. */
function isCommentedJson(path: string, text: string): boolean {
  const mayBe = /\.json$/i.test(path) && !text.includes('apiVersion') && /(^|\s)\/[/*]/.test(text);
  return mayBe && tryParseJson(text) === undefined;
}

function typeOf(value: JsonObject, inherited: TypeMeta): TypeMeta {
  const field = new Field(value);
  return {
    apiVersion: field.get('apiVersion').string ?? inherited.apiVersion,
    kind: field.get('kind').string ?? inherited.kind,
  };
}

function asList(value: Json, inherited: TypeMeta): { items: Json[]; type: TypeMeta; isDeclared: boolean } | undefined {
  if (Array.isArray(value)) return { items: value, type: inherited, isDeclared: false };
  // A custom kind may be called AccessList and have items. Unlike a list, it has a name.
  if (!isRecord(value) || new Field(value).get('metadata', 'name').exists) return undefined;
  const { apiVersion, kind } = typeOf(value, {});
  const isDeclared = kind?.endsWith('List') ?? false;
  const items = value.items === null && (isDeclared || inherited.kind) ? [] : value.items;
  if (!Array.isArray(items)) return undefined;
  const itemKind = isDeclared ? kind?.slice(0, -'List'.length) : undefined;
  return { items, type: itemKind ? { apiVersion, kind: itemKind } : inherited, isDeclared };
}

/** Whether the value looks like a Kubernetes object, so that a mistake in it is worth reporting. */
function resemblesObject(value: JsonObject, catalog: KindCatalog): boolean {
  const { apiVersion, kind } = typeOf(value, {});
  if (apiVersion !== undefined && TOOL_SETTINGS.test(apiVersion)) return false;
  if (isRecord(value.metadata)) return apiVersion !== undefined || kind !== undefined || isDumped(value);
  if (kind === undefined || apiVersion === undefined) return false;
  return 'spec' in value || catalog.find(kindKeyOf(apiVersion, kind)) !== undefined;
}

function isDumped(value: JsonObject): boolean {
  const metadata = new Field(value).get('metadata');
  return metadata.get('name').exists && SERVER_SET.some((key) => metadata.get(key).exists);
}

function whyForeign(value: JsonObject): string {
  if (value.kind === 'Kustomization') return 'this is a kustomization; use: kubectl kustomize DIR | driftmap --from -';
  if (value.kind === 'Config' && 'clusters' in value) return 'this is a kubeconfig; pass it with --kubeconfig';
  if (TOOL_SETTINGS.test(typeOf(value, {}).apiVersion ?? '')) return "this is a tool's own settings, not an object";
  return 'this is not a Kubernetes object, which has apiVersion, kind and metadata.name';
}

type Fault = { steps: Steps; cause: string };

function findFault(value: JsonObject): Fault | undefined {
  const root = new Field(value);
  const hasGeneratedName = !root.get('metadata', 'name').exists && root.get('metadata', 'generateName').string;
  const rules: [steps: string[], isRequired: boolean, shape: RegExp][] = [
    [['kind'], true, /^[\w-]+$/],
    [['apiVersion'], true, /^([\w.-]+\/)?[\w.-]+$/],
    [['metadata', 'name'], !hasGeneratedName, /^[^\n]+$/],
    [['metadata', 'namespace'], false, /^(?!_$)[^/\s]+$/],
  ];
  for (const [steps, isRequired, shape] of rules) {
    const field = root.get(...steps);
    if (!field.exists || field.value === '') {
      if (isRequired) return { steps, cause: `the object has no ${field.path}` };
    } else if (field.string === undefined) {
      return { steps, cause: `${field.path} is not text; put it in quotes` };
    } else if (!shape.test(field.string))
      return { steps, cause: `${field.path} holds a character that is not allowed there` };
  }
  return undefined;
}

/** "kind: deployment" would otherwise pass for a custom kind, with none of a Deployment's rules. */
function findMiscasedKind(value: JsonObject, catalog: KindCatalog): Fault | undefined {
  const { apiVersion = '', kind = '' } = typeOf(value, {});
  const key = kindKeyOf(apiVersion, kind);
  if (catalog.find(key)) return undefined;
  const meant = catalog.definitions.find((definition) => definition.key.toLowerCase() === key.toLowerCase());
  return meant && { steps: ['kind'], cause: `apiVersion or kind is in the wrong letter case for ${meant.key}` };
}

/** Coerces the identity fields to the types that `KubeObject` declares. */
function normalized(value: JsonObject): KubeObject {
  const metadata = { ...(value.metadata as JsonObject) };
  metadata.name ??= metadata.generateName;
  for (const key of ['namespace', 'uid', 'resourceVersion']) {
    const text = new Field(metadata[key]).intOrString?.toString();
    if (text === undefined) Reflect.deleteProperty(metadata, key);
    else metadata[key] = text;
  }
  return { ...value, metadata } as KubeObject;
}
