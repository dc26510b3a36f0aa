import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { explain, type Steps } from '@/lib/config/issues';
import type { Fault } from './format';

/** Parses YAML that starts on `firstLine` of its file. On an error, it adds to `faults` and returns undefined. */
export function readSettings<T>(yaml: string, firstLine: number, schema: z.ZodType<T>, faults: Fault[]): T | undefined {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { schema: 'failsafe', lineCounter, prettyErrors: false, stringKeys: true });
  const refuse = (offset: number, message: string): T | undefined => {
    faults.push({ line: firstLine + lineCounter.linePos(Math.min(offset, yaml.length)).line - 1, message });
    return undefined;
  };
  const [error] = document.errors;
  if (error) return refuse(error.pos[0], `this is not valid YAML: ${HINTS[error.code] ?? error.message}`);
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch {
    return refuse(0, 'a value starts with * but names no anchor, or anchors are used too often');
  }
  if (document.contents !== null && !isMap(document.contents)) {
    return refuse(0, 'settings must be lines of "name: value", with a space after the colon');
  }
  const result = schema.safeParse(value, { reportInput: true });
  for (const { steps, message } of (result.error?.issues ?? []).flatMap(explain)) {
    refuse(offsetOf(document.contents, steps), message);
  }
  return result.data;
}

const HINTS: Partial<Record<string, string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'put a value in quotes if it holds ": ", and check the indentation',
  DUPLICATE_KEY: 'this key is given twice',
};

/** The offset of the value's key, or of its nearest ancestor that is in the file. */
function offsetOf(node: unknown, [step, ...rest]: Steps, fallback = 0): number {
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
  const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
  const start = pair?.key ?? item;
  if (isNode(start)) return offsetOf(pair ? pair.value : item, rest, start.range?.[0] ?? fallback);
  // The format allows a single value in place of a list of one.
  return step === 0 ? offsetOf(node, rest, fallback) : fallback;
}
