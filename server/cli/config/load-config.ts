import { loadAll, YAMLException } from 'js-yaml';
import { readFile } from 'node:fs/promises';
import { explain } from '@/lib/config/issues';
import { configSchema, DEFAULT_CONFIG, type Config } from '@/lib/config/schema';
import { errorMessage } from '@/lib/k8s/text';
import { codeOf } from '@/server/platform/error-code';
import { decodeText } from '@/server/platform/text/decode-text';
import { parseDocuments, type BadDocument } from '@/server/platform/text/documents';
import { YAML_OPTIONS } from '@/server/platform/text/parse-yaml';
import { SourceError } from '@/server/sources/source-error';

export const DEFAULT_PATH = 'driftmap.yaml';
const FIX = 'Correct the file; docs/configuration.md lists every setting.';

const READ_FAULTS = new Map([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
  ['EACCES', 'permission is denied'],
]);

/** Reads `--config FILE`, else `./driftmap.yaml` if there is one. Throws a SourceError that names each bad line. */
export async function loadConfig(path: string | undefined): Promise<Config> {
  const file = path ?? DEFAULT_PATH;
  let bytes: Buffer;
  try {
    bytes = await readFile(file);
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (path === undefined && code === 'ENOENT') return DEFAULT_CONFIG;
    const message = `The configuration ${file} cannot be read: ${READ_FAULTS.get(code) ?? errorMessage(error)}.`;
    throw new SourceError({ message, fix: 'Give --config the path of a readable YAML file.' });
  }
  return parseConfig(decodeText(bytes), file);
}

function parseConfig(text: string, file: string): Config {
  const refusal = (faults: BadDocument[]): SourceError => {
    const lines = faults.toSorted((a, b) => a.line - b.line).map(({ line, cause }) => `${file}:${line}: ${cause}`);
    return new SourceError({ message: lines.join('\n'), fix: FIX });
  };
  const documents = [...parseDocuments(text)];
  const unparsed = documents.filter((document) => 'cause' in document);
  if (unparsed.length > 0) throw refusal(unparsed);
  const [document, second] = documents.filter((each) => 'value' in each);
  if (document === undefined) return DEFAULT_CONFIG;
  if (second)
    throw refusal([{ line: second.lineOf([]), cause: 'a second document starts here; the file must be one' }]);

  const result = configSchema.safeParse(document.value, { reportInput: true });
  const issues = (result.error?.issues ?? []).flatMap(explain);
  const faults = [
    ...repeatedKey(text),
    ...issues.map(({ steps, message }) => ({ line: document.lineOf(steps), cause: message })),
  ];
  if (!result.success || faults.length > 0) throw refusal(faults);
  return result.data;
}

/** In a manifest the last duplicate key wins, as in kubectl. In the config that would silently drop settings. */
function repeatedKey(text: string): BadDocument[] {
  try {
    loadAll(text, undefined, { ...YAML_OPTIONS, json: false });
  } catch (error) {
    if (error instanceof YAMLException && error.reason === 'duplicated mapping key') {
      return [{ line: error.mark.line + 1, cause: 'this key is given twice; merge the two' }];
    }
  }
  return [];
}
