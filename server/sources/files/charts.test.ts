import { expect, it } from 'vitest';
import { readPaths } from './testing/drain';
import { folderWith } from './testing/folder';

const manifest = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;

it("passes over a chart's templates with one line, and reads the rest", async () => {
  const folder = await folderWith({
    'web/Chart.yaml': 'name: web',
    'web/templates/a.yaml': `{{- if .Values.a }}\n${manifest('a')}{{- end }}`,
    'web/templates/deep/b.yaml': manifest('{{ .Release.Name }}'),
    'web/templates/plain.yaml': manifest('plain'),
    'other.yaml': manifest('other'),
  });
  const { ids, problems } = await readPaths([folder]);
  expect(ids).toEqual(['core/ConfigMap/default/other', 'core/ConfigMap/default/plain']);
  expect(problems).toEqual([expect.stringMatching(/^Passed over 2 Helm templates in .*web\. .*helm template/)]);
});
