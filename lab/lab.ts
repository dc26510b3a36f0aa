import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { ApiClient } from './api/client';
import { findBinaries } from './binaries/binaries';
import type { Binaries } from './binaries/programs';
import { ControlPlane, type ControlPlaneOptions, planLayout } from './control-plane/control-plane';
import type { LabUser } from './control-plane/credentials';
import { EgressGate } from './control-plane/egress-gate';
import { type NodeSide, startNodeSide } from './node-side/node-side';
import { Janitor } from './process/janitor';
import { run } from './process/run';
import { installShop, setMetrics } from './shop/shop';

const MOST_NODES = 200;

export interface LabOptions extends ControlPlaneOptions {
  /** Installs the shop and the metrics API, and waits until all of it is healthy. */
  shop?: boolean;
  /** How many Nodes to simulate: 3 by default. With 0, nothing is simulated. */
  nodes?: number;
}

interface CommandOptions {
  input?: string;
  user?: LabUser;
  env?: Record<string, string>;
  cwd?: string;
}

export interface Lab {
  /** The path of the admin's kubeconfig. */
  readonly kubeconfig: string;
  readonly server: string;
  /** etcd's URL, for loading objects in bulk. */
  readonly etcd: string;
  /** A temporary folder, removed when the lab stops. */
  readonly folder: string;
  readonly binaries: Binaries;
  /** The path of the audit log: a JSON event per line, without the control plane's own requests. */
  readonly auditLog: string;
  /** An environment in which kubectl and helm are on PATH, reach the lab, and write only to its folder. */
  readonly env: NodeJS.ProcessEnv;
  /** An all-powerful client, whose requests stay out of the audit log. */
  readonly client: ApiClient;
  kubeconfigFor(user: LabUser): string;
  /** The API server's certificate and key, for a stand-in that its clients trust as well. */
  servingPair(): { cert: Buffer; key: Buffer };
  /** Gives stdout. Rejects with an error that has `exitCode`, `stdout` and `stderr`. */
  kubectl(args: readonly string[], options?: CommandOptions): Promise<string>;
  helm(args: readonly string[], options?: CommandOptions): Promise<string>;
  /** Helm 3, where `helm` is Helm 4. */
  helm3(args: readonly string[], options?: CommandOptions): Promise<string>;
  /** Runs any other program in the lab's environment. */
  run(program: string, args: readonly string[], options?: CommandOptions): Promise<string>;
  apply(yaml: string): Promise<string>;
  /** Silences a Node's kubelet. Resolves when the control plane has noticed. */
  loseNode(name: string): Promise<void>;
  restoreNode(name: string): Promise<void>;
  /** Installs or restores the metrics API, or scales Metrics Server to zero. */
  setMetrics(on: boolean): Promise<void>;
  /** Kills the controller manager and the scheduler with it. etcd and the simulated pods live on. */
  killApiServer(): Promise<void>;
  /** Starts it again on the same port, with the same data. */
  startApiServer(): Promise<void>;
  stop(): Promise<void>;
}

export function labUnavailableReason(platform: NodeJS.Platform = process.platform): string | undefined {
  if (platform === 'linux') return undefined;
  const system = platform === 'darwin' ? 'macOS' : platform === 'win32' ? 'Windows' : platform;
  return `The lab needs Linux: Kubernetes publishes no control plane for ${system}.`;
}

/** Starts a real control plane on loopback. Nothing of it outlives `stop()` or this process. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const unavailable = labUnavailableReason();
  if (unavailable !== undefined) throw new Error(unavailable);
  const nodeCount = nodeCountOf(options);
  const binaries = await findBinaries();
  const folder = mkdtempSync(join(tmpdir(), 'driftmap-lab-'));
  const janitor = new Janitor(folder);
  const closers: (() => void)[] = [];
  const stop = async (): Promise<void> => {
    for (const close of closers.splice(0).reverse()) close();
    await janitor.dismiss();
  };

  try {
    const gate = new EgressGate(folder);
    closers.push(() => gate.close());
    await gate.open();
    const layout = await planLayout(folder, gate.socketPath, options.port);
    const controlPlane = new ControlPlane(janitor, binaries, layout, options);
    await controlPlane.start();

    const client = controlPlane.connect();
    const stopping = new AbortController();
    closers.push(() => {
      stopping.abort();
      client.close();
    });
    const servingPair = layout.credentials.servingPair();
    const nodeSide =
      nodeCount > 0 ? await startNodeSide({ client, signal: stopping.signal, nodeCount, servingPair }) : undefined;
    if (nodeSide) gate.route = nodeSide.route;
    const nodes = (): NodeSide['nodes'] => {
      if (!nodeSide) throw new Error('This lab was started without Nodes.');
      return nodeSide.nodes;
    };

    const kubeconfigFor = (user: LabUser): string => layout.credentials.kubeconfigFor(user);
    const env = toolEnvironment(folder, binaries, kubeconfigFor('admin'));
    const tool =
      (program: string): Lab['kubectl'] =>
      async (args, { input, cwd, user = 'admin', env: more } = {}) =>
        run(janitor, program, args, { input, cwd, env: { ...env, ...more, KUBECONFIG: kubeconfigFor(user) } });
    const kubectl = tool(binaries.kubectl);
    if (options.shop) await installShop({ client, kubectl });
    return {
      kubeconfig: kubeconfigFor('admin'),
      server: controlPlane.server,
      etcd: layout.etcd,
      auditLog: layout.auditLog,
      folder,
      binaries,
      env,
      client,
      kubeconfigFor,
      servingPair: () => servingPair,
      kubectl,
      helm: tool(binaries.helm),
      helm3: tool(binaries.helm3),
      run: (program, args, more) => tool(program)(args, more),
      apply: (yaml) => kubectl(['apply', '-f', '-'], { input: yaml }),
      loseNode: async (name) => nodes().setLost(name, true),
      restoreNode: async (name) => nodes().setLost(name, false),
      setMetrics: async (on) => {
        nodes();
        await setMetrics({ client, kubectl }, on);
      },
      killApiServer: () => controlPlane.killApiServer(),
      startApiServer: () => controlPlane.startApiServer(),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

function nodeCountOf({ controllers = true, nodes = controllers ? 3 : 0, shop }: LabOptions): number {
  if (!Number.isInteger(nodes) || nodes < 0 || nodes > MOST_NODES) {
    throw new Error(`The lab can simulate 0 to ${MOST_NODES} Nodes, not ${nodes}.`);
  }
  if (nodes > 0 && !controllers) throw new Error("The lab's Nodes need its controllers.");
  if (shop && nodes === 0) throw new Error("The shop needs the lab's controllers and at least one Node.");
  return nodes;
}

function toolEnvironment(folder: string, binaries: Binaries, kubeconfig: string): NodeJS.ProcessEnv {
  return {
    ...process.env,
    PATH: [dirname(binaries.kubectl), process.env.PATH].join(delimiter),
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: join(folder, 'kubectl-cache'),
    KUBERC: 'off',
    HELM_CACHE_HOME: join(folder, 'helm'),
    HELM_CONFIG_HOME: join(folder, 'helm'),
    HELM_DATA_HOME: join(folder, 'helm'),
  };
}
