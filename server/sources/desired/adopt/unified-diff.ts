import { formatPatch, structuredPatch } from 'diff';
import { isMap, isScalar, isSeq } from 'yaml';
import { Field } from '@/lib/k8s/field';
import { deepEqual, isRecord, own, type Json } from '@/lib/k8s/json';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { NotAdoptable } from './refusal';
import { documentsOf, keyOf, lineAt, rangeOf, spansLine, valueOf } from './yaml-nodes';

/** Numbers of context lines to try. With 0, `git apply` needs `--unidiff-zero`. */
const CONTEXTS = [3, 1, 0];

export type FileChange = {
  path: string;
  before: string;
  after: string;
  /** Of the edited fields, in `before`. */ lines: number[];
};

/** A patch quotes the lines around a change. It quotes fewer where those hold a credential, or belong to another object. */
export function unifiedDiff(
  { path, before, after, lines }: FileChange,
  redactor: Redactor,
): { text: string; hasContext: boolean } {
  const hidden = hiddenLines(before, lines, redactor);
  for (const context of CONTEXTS) {
    const patch = structuredPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, { context });
    const isSafe = patch.hunks.every(
      ({ oldStart, oldLines }) =>
        !hidden.some(([from, to]) => oldLines > 0 && from < oldStart + oldLines && to >= oldStart),
    );
    if (isSafe) return { text: formatPatch({ ...patch, isGit: true }), hasContext: context > 0 };
  }
  throw new NotAdoptable('Its line also holds a credential or another object, which a patch would show.');
}

function hiddenLines(text: string, edited: readonly number[], redactor: Redactor): [from: number, to: number][] {
  const hidden: [number, number][] = [];
  const hide = (node: unknown): void => {
    const [start, end] = rangeOf(node);
    hidden.push([lineAt(text, start), lineAt(text, Math.max(start, end - 1))]);
  };
  const isEdited = (node: unknown): boolean => edited.some((line) => spansLine(text, node, line));
  const compare = (node: unknown, masked: Json | undefined): void => {
    if (isMap(node)) {
      for (const pair of node.items) {
        if (keyOf(pair) === 'secretGenerator' && pair.value) hide(pair.value);
        else compare(pair.value, isRecord(masked) ? own(masked, keyOf(pair)) : undefined);
      }
    } else if (isSeq(node)) {
      for (const [index, item] of node.items.entries())
        compare(item, Array.isArray(masked) ? masked[index] : undefined);
    } else if (isScalar(node) && !deepEqual(valueOf(node), masked)) hide(node);
  };
  const inspect = (node: unknown): void => {
    const value = valueOf(node);
    if (value === undefined || value === null) return;
    const items =
      isMap(node) && /List$/.test(new Field(value).get('kind').string ?? '') ? node.get('items', true) : undefined;
    if (!isEdited(node)) hide(node);
    else if (isSeq(items)) items.items.forEach(inspect);
    // A JSON patch or a kustomization is not a Kubernetes object, so it is wrapped in one for masking.
    else if (isRecord(value) && isRecord(value.metadata))
      compare(node, redactor.object({ apiVersion: '', kind: '', ...value, metadata: { name: '', ...value.metadata } }));
    else compare(node, redactor.object({ apiVersion: 'v1', kind: 'Patch', metadata: { name: '' }, spec: value }).spec);
  };
  for (const { contents } of documentsOf(text)) inspect(contents);
  for (const [index, line] of text.split('\n').entries()) {
    const comment = /(^|\s)#.*/.exec(line)?.[0];
    if (comment !== undefined && redactor.message(comment) !== comment) hidden.push([index + 1, index + 1]);
  }
  return hidden;
}
