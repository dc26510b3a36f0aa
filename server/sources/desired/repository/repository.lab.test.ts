import { existsSync, readFileSync } from 'node:fs';
import { symlink, utimes, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { findBinaries } from '@/lab/binaries/binaries';
import { driftSummary } from '@/lib/analysis/drift/report';
import type { JsonObject } from '@/lib/k8s/json';
import { MARKER } from '@/server/sources/desired/testing/manifests';
import {
  application,
  byFlux,
  compared,
  gitRepository,
  kustomization,
  NOTHING,
  object,
  REMOTE,
  repository,
  settings,
  toolsPath,
} from '@/server/sources/desired/testing/repository';
import { folderWith } from '@/server/sources/files/testing/folder';

const wanted = (name: string) => settings(`shop/${name}`, { value: 'wanted' });
const inventory = (name: string) => ({ inventory: { entries: [{ id: `shop_${name}__ConfigMap`, v: 'v1' }] } });

/** Each cluster's root patches its children, and declares the variables that they read. */
const cluster = (name: string) => ({
  [`clusters/${name}/vars.yaml`]: settings('flux-system/vars', { CLUSTER: name }),
  [`clusters/${name}/apps.yaml`]: kustomization('apps', {
    path: './apps',
    patches: [
      {
        target: { kind: 'Kustomization' },
        patch: JSON.stringify(
          kustomization('any', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } }),
        ),
      },
    ],
  }),
});
const FLEET = {
  ...cluster('staging'),
  ...cluster('prod'),
  'apps/kustomization.yaml': { resources: ['a/ks.yaml', 'b/ks.yaml'] },
  ...Object.fromEntries(
    ['a', 'b', 'switched-off'].flatMap((name): [string, JsonObject][] => [
      [`apps/${name}/ks.yaml`, kustomization(name, { path: `./apps/${name}/app`, targetNamespace: 'shop' })],
      [`apps/${name}/app/all.yaml`, settings(name, { cluster: '${CLUSTER}' })],
    ]),
  ),
};

it.each([
  ['a checkout', undefined],
  ['a copy', null],
])("follows the repository's own Kustomizations in %s, from the root that is given", async (_, remote) => {
  const repo = await repository(FLEET, remote);
  const live = [
    settings('flux-system/vars', { CLUSTER: 'prod' }),
    settings('shop/a', { cluster: 'prod' }),
    settings('shop/b', { cluster: 'x' }),
  ];
  const whole = await compared(repo, live);
  expect([whole.drift(), whole.said().failures]).toEqual([
    [],
    [expect.stringContaining('Its roots are clusters/prod and clusters/staging.')],
  ]);
  const { drift, said } = await compared(repo, live, { path: 'clusters/prod' });
  expect(drift()).toEqual(['ConfigMap b data.cluster <- apps/b/app/all.yaml: cluster: ${CLUSTER}']);
  expect(said()).toEqual({
    failures: [],
    warnings: [expect.stringContaining("the repository's own settings were followed")],
  });
});

it('follows an app of apps', async () => {
  const repo = await repository({
    'root.yaml': application('root', { path: 'apps' }),
    'apps/a.yaml': application('a', { path: 'a' }),
    'a/all.yaml': wanted('a'),
    'examples/b.yaml': wanted('b'),
  });
  expect((await compared(repo, [])).drift()).toEqual(['ConfigMap a absent <- a/all.yaml: apiVersion: v1']);
});

it('declares only what lies in the folder that is given', async () => {
  const repo = await repository({
    'prod/kustomization.yaml': { namespace: 'shop', resources: ['../base/a', 'b.yaml'] },
    'prod/b.yaml': wanted('b'),
    'base/a/kustomization.yaml': { resources: ['a.yaml'] },
    'base/a/a.yaml': settings('a', {}),
  });
  const live = [application('prod', { path: 'prod' }), settings('shop/a', {}), settings('shop/b', {})];
  const { drift, said, count } = await compared(repo, live, { path: 'base' });
  expect([drift(), said(), count()]).toEqual([[], NOTHING, 1]);
});

it.each([
  ['its remote', undefined, undefined],
  ['what its releases deploy, in a fork', 'https://git.example.com/me/fork', inventory],
])('tells this repository from another with the same paths, by %s', async (_, remote, status) => {
  const repo = await repository({ 'deploy/a.yaml': wanted('a') }, remote);
  const { drift, said } = await compared(repo, [
    ...[gitRepository(), gitRepository('other', 'https://git.example.com/acme/other')],
    kustomization('ours', { path: 'deploy' }, status?.('a')),
    kustomization(
      'theirs',
      { path: 'deploy', targetNamespace: 'theirs', sourceRef: { kind: 'GitRepository', name: 'other' } },
      status?.('b'),
    ),
    settings('shop/a', { value: 'wanted' }, byFlux('ours')),
  ]);
  expect([drift(), said()]).toEqual([[], NOTHING]);
});

it('says when another revision is deployed, without a token, and to a limited viewer without names', async () => {
  const repo = await repository({ 'a/a.yaml': wanted('a') }, `https://me:${MARKER}@git.example.com/acme/fleet.git`);
  const head = repo.git('rev-parse', 'HEAD');
  const at = (commit: string) => kustomization('a', { path: 'a' }, { lastAppliedRevision: `main@sha1:${commit}` });
  const { said, apply, engine } = await compared(repo, [
    gitRepository(),
    at(head),
    settings('shop/a', { value: 'wanted' }, byFlux('a')),
  ]);
  expect(said()).toEqual(NOTHING);
  apply(at('1'.repeat(40)));
  await expect
    .poll(() => said().warnings)
    .toEqual([
      `The checkout is at ${head.slice(0, 7)}, which is not the revision that is deployed: 1111111 (Kustomization flux-system/a). What changed between them shows as drift.`,
    ]);
  const tenant = engine.read({ key: 'shop', namespaces: ['shop'], allows: (_, namespace) => namespace === 'shop' });
  expect(JSON.stringify(driftSummary(tenant, 'shop').notices)).not.toMatch(/flux-system|1111111/);
});

it('renders again only what a change affects, and marks only that as uncommitted', async () => {
  const repo = await repository({
    'a/kustomization.yaml': { resources: ['../base'] },
    'base/kustomization.yaml': { resources: ['a.yaml', 'c.yaml'] },
    ...{
      'base/a.yaml': wanted('a'),
      'base/c.yaml': wanted('c'),
      'b/b.yaml': settings('shop/b', { value: '${VALUE}' }),
    },
  });
  const bin = await folderWith({ log: '' });
  const real = join(dirname((await findBinaries()).kubectl), 'kubectl');
  await writeFile(
    join(bin, 'kustomize'),
    `#!/bin/sh\nbasename "$2" >> ${bin}/log\nshift\nexec ${real} kustomize "$@"`,
    { mode: 0o755 },
  );
  const builds = () => readFileSync(join(bin, 'log'), 'utf8').trim().split('\n').slice(2);
  const b = { path: 'b', postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } };
  const live = [
    ...[
      gitRepository(),
      kustomization('a', { path: 'a' }),
      kustomization('b', b),
      settings('flux-system/vars', { VALUE: 'live' }),
    ],
    ...['a', 'b', 'c'].map((name) => settings(`shop/${name}`, { value: 'live' }, byFlux(name === 'b' ? 'b' : 'a'))),
  ];
  const { drift, reports, apply } = await compared(repo, live, {
    env: { ...process.env, PATH: [bin, await toolsPath()].join(delimiter) },
  });
  const uncommitted = () => reports().flatMap(({ id, declaration }) => ('uncommitted' in declaration ? id : []));

  apply(kustomization('b', b, { observedGeneration: 2 }));
  await repo.write('base/a.yaml', settings('shop/a', { value: 'new' }));
  await expect.poll(uncommitted).toEqual(['core/ConfigMap/shop/a']);
  repo.git('commit', '-am', 'two');
  await expect.poll(uncommitted).toEqual([]);
  expect(builds()).not.toContain('b');
  const before = builds().length;
  apply(settings('flux-system/vars', { VALUE: 'new' }));
  await expect.poll(drift).toHaveLength(3);
  apply(kustomization('b', { ...b, postBuild: { substitute: { VALUE: 'live' } } }));
  await expect.poll(drift).toHaveLength(2);
  expect(builds().slice(before)).toEqual(['b', 'b']);
  expect(repo.git('status', '--porcelain', '--ignored')).toBe('');
});

it('builds the rest of a kustomization that has a remote base or a plugin', async () => {
  const plugin = object('example.com/v1', 'Plugin', 'plugin', {
    metadata: { annotations: { 'config.kubernetes.io/function': 'exec: {path: ./run}' } },
  });
  const repo = await repository({
    'a/kustomization.yaml': {
      resources: ['a.yaml', 'https://git.example.invalid/base?ref=v1'],
      generators: ['plugin.yaml'],
      helmCharts: [{ name: 'db' }],
    },
    'b/kustomization.yaml': { resources: ['b.yaml'], transformers: ['../a/plugin.yaml'] },
    'c/kustomization.yaml': { Patches: [{ Path: 'https://git.example.invalid/patch.yaml' }] },
    ...{ 'a/a.yaml': wanted('a'), 'b/b.yaml': wanted('b'), 'a/plugin.yaml': plugin },
  });
  const { drift, said } = await compared(
    repo,
    ['a', 'b', 'c'].map((path) => application(path, { path })),
  );
  expect(drift()).toEqual(['ConfigMap a absent <- a/a.yaml: apiVersion: v1']);
  expect(said().failures.map((message) => message.replace(/.*: /, ''))).toEqual([
    'a remote base is not fetched.',
    'a kustomize plugin is not run.',
    'the helmCharts of a kustomization are not rendered.',
    'a remote file is not fetched.',
  ]);
});

it('reads nothing outside the checkout, nor what Git ignores, and runs no filter of Git', async () => {
  const outside = await folderWith({ 'a.yaml': JSON.stringify(settings('shop/outside', { value: MARKER })) });
  const generator = (file: string) => ({ configMapGenerator: [{ name: 'leak', files: [file] }] });
  const repo = await repository({
    ...{ '.gitignore': 'age.key', 'age.key': MARKER, '.gitattributes': '*.yaml filter=run', 'link/keep.yaml': '' },
    'up/kustomization.yaml': generator(`../../../../../../..${outside}/a.yaml`),
    'absolute/kustomization.yaml': generator(`${outside}/a.yaml`),
    'ignored/kustomization.yaml': generator('../age.key'),
    'git/kustomization.yaml': generator('../.git/config'),
  });
  await symlink(join(outside, 'a.yaml'), join(repo.folder, 'link/a.yaml'));
  repo.git('config', 'filter.run.clean', `touch ${outside}/ran; cat`);
  await utimes(join(repo.folder, 'up/kustomization.yaml'), 1, 1);
  const paths = ['up', 'absolute', 'ignored', 'git', 'link', `../../../..${outside}`];
  const { drift, said } = await compared(
    repo,
    paths.map((path, index) => application(`app-${index}`, { path })),
  );
  expect([drift(), existsSync(join(outside, 'ran'))]).toEqual([[], false]);
  expect(said().failures).toEqual(
    paths.map((_, index) => expect.stringContaining(`app-${index} does not build`) as unknown),
  );
});

it("gives kustomize's own message, without a Secret's value", async () => {
  const repo = await repository({
    'a/kustomization.yaml': { resources: ['missing.yaml'] },
    'b/kustomization.yaml': { secretGenerator: [{ name: 'db', literals: [MARKER] }] },
    'c/kustomization.yaml': { patches: [{ patch: `kind: Secret\nstringData: {a: ${MARKER}}` }] },
  });
  const { failures } = (
    await compared(
      repo,
      ['a', 'b', 'c'].map((path) => application(path, { path })),
    )
  ).said();
  expect(failures).toEqual([
    expect.stringMatching(/^Application argocd\/a does not build: kustomize says: .* a\/missing.yaml: no such file/),
    expect.stringContaining('invalid literal source (redacted)'),
    expect.stringContaining('unable to parse SM or JSON patch'),
  ]);
  expect(failures.join()).not.toContain(MARKER);
});

it('tells a path in another branch from one that is gone', async () => {
  const repo = await repository({ 'a/a.yaml': wanted('a') });
  repo.git('checkout', '-b', 'pull-request');
  const tenant = { ...gitRepository('tenant'), spec: { url: REMOTE, ref: { branch: 'tenant' } } };
  const { said } = await compared(repo, [
    ...[gitRepository(), tenant, kustomization('a', { path: 'a' }), kustomization('gone', { path: 'gone' })],
    kustomization('tenant', { path: 'staging', sourceRef: { kind: 'GitRepository', name: 'tenant' } }),
  ]);
  expect(said()).toEqual({
    failures: [expect.stringContaining('gone does not build')],
    warnings: [expect.stringMatching(/tenant could not .* another branch/)],
  });
});

it('names a broken root, and still compares the live releases below it', async () => {
  const root = kustomization('root', { path: 'apps' });
  const child = kustomization('a', { path: 'a' });
  const files = { 'cluster/ks.yaml': root, 'apps/ks.yaml': child, 'a/a.yaml': wanted('a') };
  const broken = (release: JsonObject) => `${stringify(release)}  prune: [\n`;
  const edited = settings('shop/a', { value: 'edited' }, byFlux('a'));

  const alone = await compared(await repository({ ...files, 'cluster/ks.yaml': broken(root) }), [edited]);
  expect([alone.drift(), alone.said().failures]).toEqual([[], [expect.stringMatching(/^cluster\/ks.yaml:\d+: /)]]);

  const repo = await repository({ ...files, 'apps/other.yaml': broken(child) });
  const live = [gitRepository(), root, { ...child, metadata: { ...child.metadata, ...byFlux('root') } }, edited];
  const { drift, said } = await compared(repo, live, { path: 'apps' });
  expect(drift()).toEqual(['ConfigMap a data.value <- a/a.yaml: value: wanted']);
  expect(said().failures).toEqual([expect.stringMatching(/root does not build: .*other.yaml/)]);
});
