import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { isNode, LineCounter, parseDocument, visit, type Document } from 'yaml';
import * as z from 'zod';
import { codeOf } from '@/server/platform/error-code';
import { decodeText } from '@/server/platform/text/decode-text';
import { parseYaml, YamlError } from '@/server/platform/text/parse-yaml';
import { SourceError } from '@/server/sources/source-error';

/** kubectl reads null and the empty string as unset. */
function optional<T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> {
  return z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
}

const text = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), z.string());
/** kubectl reads YAML 1.1, in which `yes` and `off` are booleans. */
const flag = z.preprocess(
  (value) => (typeof value === 'string' ? (z.stringbool().safeParse(value).data ?? value) : value),
  z.boolean(),
);

const clusterSchema = z.object({
  server: optional(text),
  'certificate-authority': optional(text),
  'certificate-authority-data': optional(text),
  'insecure-skip-tls-verify': optional(flag),
  'tls-server-name': optional(text),
  'proxy-url': optional(text),
  'disable-compression': optional(flag),
  extensions: optional(z.array(z.object({ name: text, extension: z.unknown().optional() }))),
});

const execSchema = z.object({
  apiVersion: optional(text),
  command: text,
  args: optional(z.array(text)),
  env: optional(z.array(z.object({ name: text, value: optional(text) }))),
  installHint: optional(text),
  interactiveMode: optional(z.enum(['Never', 'IfAvailable', 'Always'])),
  provideClusterInfo: optional(flag),
});

const userSchema = z.object({
  token: optional(text),
  tokenFile: optional(text),
  'client-certificate': optional(text),
  'client-certificate-data': optional(text),
  'client-key': optional(text),
  'client-key-data': optional(text),
  username: optional(text),
  password: optional(text),
  as: optional(text),
  'as-uid': optional(text),
  'as-groups': optional(z.array(text)),
  'as-user-extra': optional(z.record(z.string(), z.array(text))),
  'auth-provider': optional(z.object({ name: text, config: optional(z.record(z.string(), z.unknown())) })),
  exec: optional(execSchema),
});

const contextSchema = z.object({ cluster: optional(text), user: optional(text), namespace: optional(text) });

const kubeconfigSchema = z.object({
  'current-context': optional(text),
  clusters: optional(z.array(z.object({ name: text, cluster: optional(clusterSchema) }))),
  users: optional(z.array(z.object({ name: text, user: optional(userSchema) }))),
  contexts: optional(z.array(z.object({ name: text, context: optional(contextSchema) }))),
});

export type ClusterEntry = Partial<z.output<typeof clusterSchema>>;
export type UserEntry = Partial<z.output<typeof userSchema>>;
export type ExecEntry = z.output<typeof execSchema>;
export type KubeconfigFile = z.output<typeof kubeconfigSchema>;

/** Undefined when there is no such file. Paths inside come back absolute. */
export async function readKubeconfigFile(file: string): Promise<KubeconfigFile | undefined> {
  let bytes: Buffer;
  try {
    bytes = await readFile(file);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new SourceError(
      code === 'EISDIR'
        ? { message: `The kubeconfig ${file} is a folder.`, fix: 'Name the file inside it.' }
        : { message: `The kubeconfig ${file} cannot be read (${code}).`, fix: 'Check its owner and permissions.' },
    );
  }
  const config = parse(file, decodeText(bytes).replace(/\r\n?/g, '\n'));
  resolvePaths(config, path.dirname(path.resolve(file)));
  return config;
}

/** A kubeconfig holds keys and tokens, so errors give only a position. The parser's message would quote the file. */
function parse(file: string, source: string): KubeconfigFile {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const broken = (line: number, fault: string): SourceError =>
    new SourceError({
      message: `The kubeconfig ${file} is broken at line ${line}: ${fault}.`,
      fix: 'Correct that line, or name another file with --kubeconfig.',
    });

  const document = parseDocument(source, { lineCounter, uniqueKeys: false, merge: true, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) {
    const known = diagnose(source);
    const line = known ? Math.min(known.line + 1, lineAt(source.trimEnd().length)) : lineAt(error.pos[0]);
    throw broken(line, `it is not valid YAML (${known?.message ?? error.code.toLowerCase().replaceAll('_', ' ')})`);
  }

  // An unquoted account number or token must keep its leading zeros and all of its digits.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
    },
  });
  let value: unknown;
  try {
    value = document.toJS();
  } catch {
    throw broken(lineAt(source.search(/(?<=[\s[,])\*/)), 'its YAML aliases cannot be resolved');
  }
  const result = kubeconfigSchema.safeParse(value ?? {});
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const keys = issue?.path ?? [];
  const expected = issue?.code === 'invalid_type' ? `should be of type ${issue.expected}` : 'has an unknown value';
  throw broken(
    lineAt(offsetOf(document, keys)),
    keys.length > 0 ? `${keys.join('.')} ${expected}` : 'it is not a kubeconfig',
  );
}

/** The manifest parser keeps no positions of values, but it recognizes mistakes such as a pasted code fence. */
function diagnose(source: string): YamlError | undefined {
  try {
    parseYaml(source, { left: source.length });
  } catch (error) {
    if (error instanceof YamlError) return error;
  }
  return undefined;
}

/** Where a value stands, or its nearest parent when it is absent. */
function offsetOf(document: Document, keys: readonly PropertyKey[]): number {
  if (keys.length === 0) return 0;
  const node = document.getIn(keys, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, keys.slice(0, -1));
}

function resolvePaths({ clusters = [], users = [] }: KubeconfigFile, folder: string): void {
  const resolve = (file: string | undefined): string | undefined => file && path.resolve(folder, file);
  for (const { cluster } of clusters) {
    if (cluster) cluster['certificate-authority'] = resolve(cluster['certificate-authority']);
  }
  for (const { user } of users) {
    if (!user) continue;
    for (const key of ['tokenFile', 'client-certificate', 'client-key'] as const) user[key] = resolve(user[key]);
    // A bare command is looked up on PATH.
    if (user.exec && /[\\/]/.test(user.exec.command)) user.exec.command = path.resolve(folder, user.exec.command);
  }
}
