import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { shellCommand } from '@/lib/k8s/shell';
import { errorMessage } from '@/lib/k8s/text';
import { type Lab, startLab } from './lab';
import { Janitor } from './process/janitor';
import { endWithLaunchers } from './process/launchers';

const DRIFTMAP = fileURLToPath(new URL('../bin/driftmap.js', import.meta.url));
const NO_DASHBOARD = '--no-dashboard';
const DASHBOARD_GRACE_MS = 5000;
const USAGE = `Usage: npm run lab [-- OPTIONS]

Starts a local Kubernetes control plane with a small shop, and the dashboard on it.

  ${NO_DASHBOARD}  start only the cluster

Other options, such as --port and --no-open, go to driftmap.`;

/** `npm run lab`. Gives the exit code. */
async function main(args: readonly string[]): Promise<number> {
  if (args.includes('--help') || args.includes('-h')) {
    console.log(USAGE);
    return 0;
  }
  console.error('Starting the lab: a real control plane, three simulated Nodes and a shop.');
  endWithLaunchers();
  // A signal during the start ends this process at once, and the lab's janitor clears up.
  const lab = await startLab({ shop: true });
  const interrupted = new Promise<number>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve(0));
  });
  try {
    console.log(instructions(lab));
    return await (args.includes(NO_DASHBOARD) ? interrupted : runDashboard(lab, args, interrupted));
  } finally {
    await lab.stop();
  }
}

async function runDashboard(lab: Lab, args: readonly string[], interrupted: Promise<number>): Promise<number> {
  // Each lab is a new cluster, so what the dashboard stores about it goes when it does.
  const dataFolder = join(lab.folder, 'dashboard');
  const janitor = new Janitor(dataFolder);
  const flags = ['--kubeconfig', lab.kubeconfigFor('driftmap'), '--data-dir', dataFolder, ...args];
  const dashboard = janitor.spawn(process.execPath, [DRIFTMAP, ...flags], { stdio: ['ignore', 'inherit', 'inherit'] });
  const exited = once(dashboard, 'exit').then(() => dashboard.exitCode ?? 1);
  try {
    return await Promise.race([exited, interrupted]);
  } finally {
    dashboard.kill('SIGTERM');
    await Promise.race([exited, sleep(DASHBOARD_GRACE_MS, undefined, { ref: false })]);
    await janitor.dismiss();
  }
}

function instructions({ env, kubeconfig, binaries }: Lab): string {
  const quoted = (path: string): string => shellCommand([path]);
  const settings = `KUBECONFIG=${quoted(kubeconfig)} KUBECACHEDIR=${quoted(env.KUBECACHEDIR ?? '')}`;
  return `
The lab is ready. To point kubectl at it, run this in another terminal:

  export ${settings} PATH=${quoted(join(binaries.kubectl, '..'))}:"$PATH"

Then try:

  kubectl -n shop scale deployment/web --replicas=6
  kubectl -n shop set image deployment/web web=registry.example.com/shop/web:does-not-exist

Ctrl-C stops the lab and removes it.
`;
}

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(errorMessage(error));
  return 1;
});
