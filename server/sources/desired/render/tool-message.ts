// kustomize and Helm quote their input in errors, and that may be a Secret's value.
import { sep } from 'node:path';
import { REDACTED } from '@/lib/k8s/redaction';
import { readable } from './placeholders';
import { textOf } from './written';

const LONGEST_MESSAGE = 600;
/** Helm prints these warnings for the staged files. */
const NOISE = /symbolic link|^# Warning|^Use --debug flag/i;
const WORD = /[^\s"'`,:=[\]{}()<>\\]+/g;
const SHORTEST_VALUE = 4;
/** Everything after such a key in the document may be a secret value, however it is indented. */
const VALUE_SECTION = /\b(stringData|data|literals)["']?\s*:[^]*?(?=^---|(?![^]))/gm;
const CREDENTIAL_LINE = /(?:pass|secret|token|key|credential|auth)\w*["']?\s*[:=](.*)/gi;
const MANIFEST = /(\.(ya?ml|json|tpl)|Kustomization)$/;

/** What a tool wrote to stderr, on one line, with the repository's paths and without what may be a credential. */
export function toolMessage(
  stderr: string,
  stagingFolder: string,
  files: ReadonlyMap<string, { file?: string; text?: string }>,
): string {
  // An inline patch is a nested string, so its line breaks and quotes are escaped.
  const unescaped = (text: string): string => text.replace(/\\+n/g, '\n ').replace(/\\+"/g, '"');
  const texts = [...files].flatMap(([path, { file, text }]) =>
    path.endsWith('.tgz') ? [] : { path, text: unescaped(text ?? (file === undefined ? '' : textOf(file))) },
  );
  const hasGenerator = texts.some(({ text }) => /secretGenerator/i.test(text));
  const values = texts.flatMap(({ path, text }) => {
    const isGeneratorSource = hasGenerator && !MANIFEST.test(path);
    const sections = /secret|stringData/i.test(text) ? (text.match(VALUE_SECTION) ?? []) : [];
    const lines = [...text.matchAll(CREDENTIAL_LINE)].map(([, value = '']) => value);
    const parts = isGeneratorSource ? [text] : [...sections, ...lines];
    // Keys and template actions are not secret, and the message needs them.
    return parts.flatMap((part) => part.replace(/\{\{.*?\}\}|[\w.-]+["']?:(?=\s)/g, ' ').match(WORD) ?? []);
  });
  const secrets = new Set(values.filter((value) => value.length >= SHORTEST_VALUE));
  // The YAML parser shortens a value to its first letters.
  const isSecret = (word: string): boolean =>
    secrets.has(word) ||
    secrets.has(word.replace(/[.;]$/, '')) ||
    (/.\.\.\.$/.test(word) && [...secrets].some((value) => value.startsWith(word.slice(0, -3))));
  const message = readable(stderr)
    .split('\n')
    .filter((line) => !NOISE.test(line))
    .join(' ')
    .replaceAll(stagingFolder + sep, '')
    .replaceAll(stagingFolder, '.')
    .replace(/\\[nt]|\s+/g, ' ')
    .replace(/\[\]byte\{[^}]*\}|\[(\d+ ){3,}\d+\]/g, REDACTED)
    .replace(WORD, (word) => (isSecret(word) ? REDACTED : word))
    .trim()
    .replace(/^error: /i, '')
    .replace(/\.$/, '');
  // The cause comes last, after the chain of folders that led to it.
  const half = LONGEST_MESSAGE / 2;
  return message.length > LONGEST_MESSAGE ? `${message.slice(0, half)} … ${message.slice(-half)}` : message;
}
