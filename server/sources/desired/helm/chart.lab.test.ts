import { join } from 'node:path';
import { expect, it } from 'vitest';
import { compared, NOTHING, repository, settings, web } from '@/server/sources/desired/testing/repository';

const chart = (name: string, more = {}) => ({ apiVersion: 'v2', name, version: '1.0.0', ...more });
const configMap = (name: string, data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${data}\n`;

const WEB = {
  'web/Chart.yaml': chart('web', {
    dependencies: [{ name: 'common', version: '1.0.0', repository: 'file://../common' }],
  }),
  'web/values.yaml': { image: { repository: 'web', tag: 'v1' }, resources: { limits: { cpu: '1' } } },
  'web/templates/web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" . }}
spec:
  template:
    spec:
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          workingDir: /srv
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
`,
  'common/Chart.yaml': chart('common', { type: 'library' }),
  'common/templates/_name.tpl': '{{ define "name" }}{{ .Release.Name }}-web{{ end }}',
  'prod.yaml': { image: { tag: 'v2' } },
};

it('renders a chart with --values and --release, and follows a field to its line', async () => {
  const repo = await repository(WEB);
  const live = web('shop/eu-web', { image: 'web:v3', workingDir: '/', resources: { limits: { cpu: '2' } } });
  const flags = { path: 'web', release: 'eu', values: [join(repo.folder, 'prod.yaml')], defaultNamespace: 'shop' };
  const { drift, said, reports } = await compared(repo, [live], flags);
  expect(drift().map((line) => line.replace(/.*\]\./, ''))).toEqual([
    'image <- prod.yaml: tag: v2',
    'resources.limits.cpu <- web/values.yaml: cpu: "1"',
    'workingDir <- web/templates/web.yaml: workingDir: /srv',
  ]);
  expect(said()).toEqual(NOTHING);
  await repo.write('prod.yaml', { image: { tag: 'v3' } });
  await expect.poll(drift).toHaveLength(2);
  expect(reports()[0]?.declaration).toMatchObject({ uncommitted: true });
});

it('takes the release from the live objects of the chart, and passes over a chart among other files', async () => {
  const repo = await repository(WEB);
  const live = web(
    'shop/eu-web',
    { image: 'web:v1', workingDir: '/srv', resources: { limits: { cpu: '1' } } },
    {},
    {
      labels: { 'app.kubernetes.io/managed-by': 'Helm', 'helm.sh/chart': 'web-1.0.0' },
      annotations: { 'meta.helm.sh/release-name': 'eu', 'meta.helm.sh/release-namespace': 'shop' },
    },
  );
  const { drift, said, count } = await compared(repo, [live], { path: 'web' });
  expect([drift(), said(), count()]).toEqual([[], NOTHING, 1]);
  expect((await compared(repo, [])).said().failures).toEqual([
    expect.stringMatching(/^The chart common and The chart web .* --release/),
  ]);
});

it('does not compare what a chart makes up or looks up', async () => {
  const repo = await repository({
    'Chart.yaml': chart('web'),
    'templates/_old.tpl': '{{ define "old" }}{{ (lookup "v1" "ConfigMap" "a" "b").data | default "none" }}{{ end }}',
    'templates/a.yaml': configMap(
      'a',
      '  random: {{ randAlpha 9 | quote }}\n  day: {{ now | date "2006" | quote }}\n  nth: "{{ .Release.Revision }}"\n  fixed: now',
    ),
    'templates/b.yaml': configMap('b', '  old: {{ include "old" . }}'),
  });
  const { drift, said } = await compared(repo, [
    settings('default/a', { random: 'x', day: '1999', nth: '7', fixed: 'edited' }),
    settings('default/b', { old: 'found' }),
  ]);
  expect(drift()).toEqual(['ConfigMap a data.fixed <- templates/a.yaml: fixed: now']);
  expect(said().failures).toEqual([
    expect.stringMatching(/^ConfigMap default\/a and ConfigMap default\/b .* at each render/),
  ]);
});

it("gives Helm's own message, and stops a render that takes too long", async () => {
  const repo = await repository(
    { 'Chart.yaml': chart('web'), 'templates/a.yaml': '{{ required "name a host" .Values.host }}' },
    null,
  );
  expect((await compared(repo, [])).said().failures).toEqual([
    expect.stringMatching(/does not build: helm says: .*templates\/a.yaml:1.*name a host/),
  ]);
  await repo.write('templates/a.yaml', '{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}');
  expect((await compared(repo, [], { timeoutMs: 200 })).said().failures).toEqual([
    expect.stringContaining('helm did not finish within'),
  ]);
});

it('follows a value through with, range and a variable', async () => {
  const rows = `{{- $db := .Values.db }}
  {{- with .Values.probe }}
  first: {{ .first | quote }}
  {{- if .second }}
  second: {{ .second | default "x" | quote }}
  {{- end }}
  third: {{ .third | quote }}
  {{- end }}
  {{- with .Values.unset }}{{ else }}
  fixed: one
  {{- end }}
  {{- range .Values.hosts }}
  host: {{ .name }}
  {{- end }}
  user: {{ $db.user }}`;
  const repo = await repository({
    'Chart.yaml': chart('web'),
    'values.yaml': {
      probe: { first: 'one', second: 'two', third: 'three' },
      hosts: [{ name: 'h' }],
      db: { user: 'u' },
    },
    'templates/a.yaml': configMap('a', rows),
  });
  const edited = Object.fromEntries(
    ['first', 'second', 'third', 'fixed', 'host', 'user'].map((key) => [key, 'edited']),
  );
  expect((await compared(repo, [settings('default/a', edited)])).drift().map((line) => line.split(' <- ')[1])).toEqual([
    'values.yaml: first: one',
    'templates/a.yaml: fixed: one',
    'values.yaml: - name: h',
    'values.yaml: second: two',
    'values.yaml: third: three',
    'values.yaml: user: u',
  ]);
});
