// Works out which file sets a field. This is the test oracle, so it shares no code with the renderer behind --desired.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pointerOf, type Steps } from '@/conformance/drift/edits';
import { merged, parseObjects } from '@/lab/gitops/manifests';
import type { Lab } from '@/lab/lab';
import { Field } from '@/lib/k8s/field';
import type { KubeObject } from '@/lib/k8s/identity';
import { isRecord, type Json, type JsonObject } from '@/lib/k8s/json';

/** Returns the files that set a value, relative to the repository root. A field is edited only if exactly one does. */
export type Holders = (object: KubeObject, steps: Steps, value: string) => string[];

const FIRST_MARKER = 41_000;

/** A file holds a value as a manifest or patch of the object, a JSON patch, a label transformer, or a generator's input. */
export function inManifests(root: string, folders: readonly string[]): Holders {
  const files = folders
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => {
      const text = readFileSync(join(parentPath, name), 'utf8');
      const documents = name.endsWith('.yaml') ? parseObjects(text) : [];
      return { file: relative(root, join(parentPath, name)), text, documents };
    });
  return (object, steps, value) => {
    const holds = (document: KubeObject): boolean =>
      document.kind === 'LabelTransformer'
        ? steps[1] === 'labels' && textAt(document, steps.slice(1)) === value
        : isSame(document, object) && textAt(document, steps) === value;
    const patch = `path: ${pointerOf(steps)} value: ${value} `;
    return files
      .filter(
        ({ text, documents }) => documents.some(holds) || text === value || text.replace(/\s+/g, ' ').includes(patch),
      )
      .map(({ file }) => file);
  };
}

/**
 * Renders the chart with each string and number of its values replaced by a marker. A field that shows a marker is held
 * by the last values file to set it. Any other is held by its template, if that spells it out.
 */
export async function inChart(
  lab: Lab,
  root: string,
  chart: string,
  valueFiles: string[],
  inline: JsonObject = {},
): Promise<Holders> {
  const origins = new Map<number, string>();
  const marked = (value: Json | undefined, file: string): Json | undefined => {
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, marked(item, file)]));
    if (!value || typeof value === 'boolean' || typeof value === 'object') return value;
    const marker = FIRST_MARKER + origins.size;
    origins.set(marker, file);
    return typeof value === 'number' ? marker : String(marker);
  };
  const layers = ['values.yaml', ...valueFiles].map((name) =>
    marked(parseObjects(readFileSync(join(root, chart, name), 'utf8'))[0], join(chart, name)),
  );
  const input = JSON.stringify([...layers, inline].reduce(merged));
  const output = await lab.helm3(['template', 'podinfo', join(root, chart), '--kube-version=1.34', '--values=-'], {
    input,
  });
  const documents = output.split(/^---$/m).flatMap((text) =>
    parseObjects(text).map((document) => ({
      document,
      template: join(chart, /^# Source: [^/]+\/(.+)$/m.exec(text)?.[1] ?? ''),
    })),
  );
  return (object, steps, value) => {
    const found = documents.find(({ document }) => isSame(document, object));
    const shown = found && textAt(found.document, steps);
    // A list of plain values, such as a command, is one field. Its items come from the template and from values alike.
    if (found === undefined || shown === undefined || typeof steps.at(-1) === 'number') return [];
    if (shown !== value)
      return [...new Set([...shown.matchAll(/\d{5}/g)].flatMap(([marker]) => origins.get(Number(marker)) ?? []))];
    const lines = readFileSync(join(root, found.template), 'utf8').split('\n');
    return lines.some((line) => line.trim() === `${String(steps.at(-1))}: ${value}`) ? [found.template] : [];
  };
}

function isSame(document: KubeObject, { kind, metadata }: KubeObject): boolean {
  return document.kind === kind && new Field(document).get('metadata', 'name').string === metadata.name;
}

function textAt(document: KubeObject, steps: Steps): string | undefined {
  const { value } = steps.reduce(
    (at, step) => (typeof step === 'string' ? at.get(step) : (at.items()[step] ?? new Field(undefined))),
    new Field(document),
  );
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}
