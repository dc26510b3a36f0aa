import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** kubectl's arguments for a JSON patch, or for a strategic one. */
export const patch = (target: string, body: unknown) => [
  'patch',
  target,
  `--type=${Array.isArray(body) ? 'json' : 'strategic'}`,
  '-p',
  JSON.stringify(body),
];

/** Writes a chart, and gives its folder. */
export async function chart(parent: string, name: string, manifests: string) {
  const folder = join(parent, name);
  await mkdir(join(folder, 'templates'), { recursive: true });
  await writeFile(join(folder, 'Chart.yaml'), `{apiVersion: v2, name: ${name}, version: 1.0.0}`);
  await writeFile(join(folder, 'templates', 'all.yaml'), manifests);
  await writeFile(join(folder, 'templates', 'NOTES.txt'), 'Your password is {{ .Values.password }}');
  return folder;
}
