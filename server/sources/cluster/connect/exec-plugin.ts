import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { isatty } from 'node:tty';
import * as z from 'zod';
import { tryParseJson } from '@/lib/k8s/json';
import { codeOf } from '@/server/platform/error-code';
import { decodeText } from '@/server/platform/text/decode-text';
import type { Clock } from '@/server/platform/timing';
import { CredentialError } from './errors';
import type { ExecEntry } from './kubeconfig-file';
import type { Target } from './target';

/** Long enough to sign in through a browser. */
const TIMEOUT_MS = 90_000;
/** How long output may still arrive after the plugin has exited. */
const DRAIN_MS = 500;
const MOST_OUTPUT_BYTES = 1 << 20;
const STDERR_QUOTED = 400;
const SIGN_IN = 'Sign in again, and check that `kubectl get namespaces` works with this context.';

const outputSchema = z.object({
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

type PluginCredential = { token?: string; cert?: string; key?: string; expiresAt: number };
type Run = { exec: ExecEntry; target: Target; clock: Clock; signal: AbortSignal };

/** Runs a kubeconfig's credential plugin once. Its stdout is a credential, so no error quotes it. */
export async function runExecPlugin(run: Run): Promise<PluginCredential> {
  const status = outputSchema.safeParse(tryParseJson(await capture(run))).data?.status;
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = status ?? {};
  const expiresAt = Date.parse(expirationTimestamp ?? '') || Infinity;
  if (cert && key) return { token: token || undefined, cert, key, expiresAt };
  if (token) return { token, expiresAt };
  throw failure(run.exec, 'did not print an ExecCredential with a token or a client certificate.');
}

function failure({ command }: ExecEntry, fault: string, fix = SIGN_IN): CredentialError {
  return new CredentialError({ message: `The credential plugin "${command}" ${fault}`, fix });
}

async function capture({ exec, target, clock, signal }: Run): Promise<string> {
  // In a worker thread `process.stdin` is never a terminal, so the descriptor is asked.
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw failure(exec, 'needs a terminal.', 'Start Driftmap from a terminal.');
  }
  const info = {
    apiVersion: exec.apiVersion ?? 'client.authentication.k8s.io/v1beta1',
    kind: 'ExecCredential',
    spec: {
      interactive,
      cluster: exec.provideClusterInfo ? await clusterInfo(target) : undefined,
    },
  };
  const env: NodeJS.Dict<string> = {
    ...target.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value = '' }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(info),
  };
  signal.throwIfAborted();
  const child = spawn(exec.command, exec.args ?? [], {
    // Next's types make NODE_ENV required.
    env: env as NodeJS.ProcessEnv,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'],
  });

  let cancelTimeout: (() => void) | undefined;
  let cancelDrain: (() => void) | undefined;
  let isOver = false;
  let onAbort = (): void => undefined;
  try {
    return await new Promise<string>((resolve, reject) => {
      let stdout = Buffer.alloc(0);
      let stderr = '';
      child.stdout.on('data', (chunk: Buffer) => {
        stdout = Buffer.concat([stdout, chunk]);
        if (stdout.length > MOST_OUTPUT_BYTES) reject(failure(exec, 'printed far more than a credential.'));
        else finishIfExited();
      });
      child.stderr.on('data', (chunk: Buffer) => {
        // Plugins ask for sign-in here, with a link or a code.
        process.stderr.write(chunk);
        stderr = (stderr + chunk.toString()).slice(-STDERR_QUOTED);
      });
      const said = (): string => (stderr.trim() ? ` It said: ${stderr.trim().replace(/\s+/g, ' ')}` : '');
      child.on('error', (error) => reject(startFailure(exec, error)));
      const finish = (): void => {
        const { exitCode, signalCode } = child;
        if (exitCode === 0) resolve(decodeText(stdout));
        else reject(failure(exec, `failed with ${signalCode ?? `exit code ${exitCode ?? 'unknown'}`}.${said()}`));
      };
      // A process that the plugin started, such as a browser or an agent, inherits the pipes and may never close them.
      const finishIfExited = (): void => {
        const hasSucceeded = child.exitCode === 0;
        if (isOver || (child.exitCode === null && child.signalCode === null)) return;
        if (hasSucceeded && (child.stdout.readableEnded || tryParseJson(decodeText(stdout)) !== undefined)) finish();
        // If the plugin has printed nothing yet, its child process may still print the credential.
        else if (!hasSucceeded || stdout.length > 0) cancelDrain ??= clock.after(DRAIN_MS, finish);
      };
      child.on('exit', finishIfExited).on('close', finish);
      child.stdout.on('end', finishIfExited);
      cancelTimeout = clock.after(TIMEOUT_MS, () => {
        reject(failure(exec, `did not finish within ${TIMEOUT_MS / 1000} seconds.${said()}`));
      });
      onAbort = () => reject(signal.reason as Error);
      signal.addEventListener('abort', onAbort);
    });
  } finally {
    isOver = true;
    cancelTimeout?.();
    cancelDrain?.();
    signal.removeEventListener('abort', onAbort);
    child.kill('SIGKILL');
    // The pipes are still drained, since a write to a closed one would kill a process that the plugin left running.
    child.stdout.removeAllListeners('data').resume();
    for (const pipe of [child.stdout, child.stderr]) if (pipe instanceof Socket) pipe.unref();
  }
}

function startFailure(exec: ExecEntry, error: Error): CredentialError {
  const code = codeOf(error) ?? 'unknown error';
  if (code !== 'ENOENT') return failure(exec, `could not be started (${code}).`, 'Check that it is executable.');
  return failure(exec, 'is not installed.', exec.installHint?.trim() ?? 'Install it, or add its folder to PATH.');
}

async function clusterInfo({ cluster, server }: Target): Promise<object> {
  const { 'certificate-authority': caFile, extensions, ...settings } = cluster;
  return {
    ...settings,
    server,
    'certificate-authority-data': caFile ? await readFile(caFile, 'base64') : cluster['certificate-authority-data'],
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}
