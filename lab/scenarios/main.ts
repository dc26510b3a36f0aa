import { execFileSync } from 'node:child_process';
import { basename, dirname } from 'node:path';
import { errorMessage } from '@/lib/k8s/text';
import { SCENARIOS } from './index';
import type { Stage } from './scenario';

const WIDTH = Math.max(...SCENARIOS.map(({ name }) => name.length));
const USAGE = `Usage: npm run scenario -- [--mend] NAME...

Stages a root cause in a running lab, or mends it. First run the export line that "npm run lab" prints.

${SCENARIOS.map(({ name, title }) => `  ${name.padEnd(WIDTH)}  ${title}`).join('\n')}`;

const stage: Stage = {
  kubectl: (args, { input } = {}) =>
    new Promise((resolve) => resolve(execFileSync('kubectl', args, { input, encoding: 'utf8', stdio: 'pipe' }))),
};

async function main(args: readonly string[]): Promise<void> {
  const names = args.filter((arg) => arg !== '--mend');
  if (names.length === 0 || names.includes('--help')) {
    console.log(USAGE);
    return;
  }
  const unknown = names.find((name) => !SCENARIOS.some((scenario) => scenario.name === name));
  if (unknown !== undefined) throw new Error(`There is no scenario "${unknown}".\n\n${USAGE}`);
  // Scenarios taint nodes and install webhooks, which must never happen to a real cluster.
  if (!basename(dirname(process.env.KUBECONFIG ?? '')).startsWith('driftmap-lab-')) {
    throw new Error('KUBECONFIG is not that of a lab. Run the export line that "npm run lab" prints.');
  }
  for (const scenario of SCENARIOS.filter(({ name }) => names.includes(name))) {
    if (args.includes('--mend')) {
      await scenario.mend(stage);
      console.log(`Mended ${scenario.name}.`);
    } else {
      await scenario.run(stage);
      const when = scenario.graceSeconds === undefined ? 'Soon' : `In about ${scenario.graceSeconds} s`;
      console.log(`Staged ${scenario.name}. ${when} Driftmap will say: ${scenario.says}`);
    }
  }
}

await main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(errorMessage(error));
  process.exitCode = 1;
});
