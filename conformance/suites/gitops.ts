import { join, relative, resolve } from 'node:path';
import { pointerOf, stepsOf } from '@/conformance/drift/edits';
import { DEPLOYMENTS, type Deployment } from '@/conformance/gitops/deployments';
import { EDITOR, makeEdits, type SeededEdit } from '@/conformance/gitops/seeded-edits';
import type { Suite } from '@/conformance/suite';
import { Repository } from '@/lab/gitops/repository';
import { startLab, type Lab } from '@/lab/lab';
import { idOf } from '@/lib/k8s/identity';
import type { Finding } from '@/lib/k8s/wire';
import { runCli } from '@/server/cli/testing/run-cli';

const SEED = Number(process.env.DRIFTMAP_SEED ?? 1);

export const suite: Suite = {
  name: 'GitOps: repositories deployed to the lab',
  async run(corpus) {
    const lines: string[] = [];
    let passed = true;
    for (const [index, deployment] of DEPLOYMENTS.entries()) {
      // Controllers run, since they write to what is deployed. Pods need not.
      const lab = await startLab({ nodes: 0 });
      try {
        const { summary, faults } = await trial(lab, corpus, deployment, DEPLOYMENTS.length * SEED + index);
        lines.push(`${deployment.name}: ${summary}`, ...faults.map((fault) => `  ${fault}`));
        passed &&= faults.length === 0;
      } finally {
        await lab.stop();
      }
    }
    return { passed, lines };
  },
};

async function trial(
  lab: Lab,
  corpus: string,
  deployment: Deployment,
  seed: number,
): Promise<{ summary: string; faults: string[] }> {
  const repository = await Repository.create(lab, deployment.url, join(corpus, 'gitops', deployment.folder));
  const deployed = await deployment.deploy(lab, repository);
  const { found: untouched, unchecked } = await driftIn(lab, repository, deployment);
  const edits = await makeEdits(lab, deployed, seed);
  const { found } = await driftIn(lab, repository, deployment);

  const fileOf = ({ location }: Finding): string =>
    location ? relative(repository.folder, resolve(repository.folder, location.file)) : 'no file';
  const tells = ({ object, field = '' }: Finding, edit: SeededEdit): boolean =>
    object === idOf(edit.object) && pointerOf(stepsOf(field, edit.object)) === pointerOf(edit.steps);
  const wrong = edits.flatMap((edit) => {
    const told = found
      .filter((finding) => tells(finding, edit))
      .map((each) => `${each.managers?.join() ?? ''} in ${fileOf(each)}`);
    if (told.join() === `${EDITOR} in ${edit.file}`) return [];
    return `${idOf(edit.object)} ${pointerOf(edit.steps)}, held by ${edit.file}, was told as: ${told.join('; ') || 'nothing'}`;
  });
  const others = found.filter(
    (finding) => !edits.some((edit) => tells(finding, edit)) && !untouched.some(({ id }) => id === finding.id),
  );
  const members = deployed.flatMap((each) => each.members).length;
  const [objects, files] = [
    new Set(edits.map(({ object }) => object)).size,
    new Set(edits.map(({ file }) => file)).size,
  ];
  return {
    summary: `${members} objects deployed, ${untouched.length} findings when untouched; ${edits.length - wrong.length} of ${edits.length} edits told rightly (${objects} objects, ${files} files), ${others.length} other findings`,
    faults: [
      ...(edits.length === 0 ? ['no edit could be made'] : []),
      ...untouched.map(({ object, message }) => `untouched, but ${object}: ${message}`),
      ...unchecked.map((failure) => `the check is incomplete: ${JSON.stringify(failure)}`),
      ...wrong,
      ...others.map(({ object, message }) => `not edited, but ${object}: ${message}`),
    ],
  };
}

/** Runs `driftmap check` in the checkout. */
async function driftIn(
  lab: Lab,
  { folder }: Repository,
  { chart }: Deployment,
): Promise<{ found: Finding[]; unchecked: unknown[] }> {
  const desired = chart ? [chart.path, '--values', chart.values, '--release', chart.release] : ['.'];
  const args = ['check', '--kubeconfig', lab.kubeconfig, '--no-posture', '--output', 'json', '--desired', ...desired];
  const { code, stdout, stderr } = await runCli(args, {
    cwd: folder,
    env: lab.env,
  });
  if (stdout === '') throw new Error(`driftmap ${args.join(' ')} exited ${code}: ${stderr}`);
  const { findings, unchecked = [] } = JSON.parse(stdout) as { findings: Finding[]; unchecked?: unknown[] };
  return { found: findings.filter(({ rule }) => rule === 'drift'), unchecked };
}
