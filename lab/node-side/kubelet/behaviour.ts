import type { Container, Pod, Probe } from '@/lab/api/objects';
import { ANNOTATIONS, settingFor } from '@/lab/node-side/annotations';
import { parseQuantity } from '@/lib/k8s/quantity';
import { soundsBroken } from './images';

export type Role = 'init' | 'sidecar' | 'main' | 'ephemeral';

export interface Exit {
  code: number;
  reason: 'Completed' | 'Error' | 'OOMKilled';
}

/** What a container would do if it really ran. */
export interface Behaviour {
  /** Absent for one that runs until it is stopped. */
  exit?: Exit & { afterMs: number };
  failingProbe?: 'Readiness' | 'Liveness';
}

const BRIEF_MS = 800;
const JOB_MS = 2000;
const LIVENESS_PATIENCE_MS = 3000;
const LEAST_MEMORY = 8 * 2 ** 20;
const SECONDS_PER_UNIT: Record<string, number> = { m: 60, h: 3600, d: 86_400 };

export function behaviourOf(pod: Pod, container: Container, role: Role): Behaviour {
  const setting = (key: string): string | undefined => settingFor(pod, key, container.name, role === 'main');
  const fault = setting(ANNOTATIONS.fault);
  const limit = parseQuantity(container.resources?.limits?.memory);
  const needed = parseQuantity(setting(ANNOTATIONS.memory)) ?? LEAST_MEMORY;
  if (fault === 'oom' || (limit && limit < needed))
    return { exit: { code: 137, reason: 'OOMKilled', afterMs: BRIEF_MS } };
  if (fault === 'crash') return { exit: exitWith(1, BRIEF_MS) };
  if (fault === 'liveness' || fails(container.livenessProbe)) {
    return { failingProbe: 'Liveness', exit: exitWith(137, LIVENESS_PATIENCE_MS) };
  }
  const failingProbe = fault === 'readiness' || fails(container.readinessProbe) ? 'Readiness' : undefined;
  const exit = scriptedExit(container) ?? naturalExit(pod, role);
  const runSeconds = Number(setting(ANNOTATIONS.runSeconds));
  if (runSeconds >= 0) return { failingProbe, exit: exitWith(exit?.code ?? 0, runSeconds * 1000) };
  return { failingProbe, exit };
}

/** What the kubelet says of a failed probe. */
export function probeFailure(container: Container, which: 'Readiness' | 'Liveness', podIp: string): string {
  const probe = which === 'Readiness' ? container.readinessProbe : container.livenessProbe;
  const named = probe?.tcpSocket?.port ?? probe?.grpc?.port;
  const port = container.ports?.find(({ name }) => name !== undefined && name === named)?.containerPort ?? named;
  if (port !== undefined) return `${which} probe failed: dial tcp ${podIp}:${port}: connect: connection refused`;
  if (probe?.exec) return `${which} probe failed: `;
  return `${which} probe failed: HTTP probe failed with statuscode: ${fails(probe) ? 404 : 503}`;
}

function fails(probe: Probe | undefined): boolean {
  return soundsBroken(probe?.httpGet?.path ?? '') || Boolean(scriptedExit({ command: probe?.exec?.command })?.code);
}

function naturalExit(pod: Pod, role: Role): Behaviour['exit'] {
  if (role === 'init') return exitWith(0, BRIEF_MS);
  const isJob = pod.metadata.ownerReferences?.some((owner) => owner.kind === 'Job');
  return role === 'main' && isJob ? exitWith(0, JOB_MS) : undefined;
}

/** Reads only a command's unconditional ending, so that an `exit 1` in some error branch is no crash. */
function scriptedExit({ command = [], args = [] }: Pick<Container, 'command' | 'args'>): Behaviour['exit'] {
  const script = [...command, ...args].join(' ').replace(/^\S*sh\s+-\w*c\s+/, '');
  const statements = script.split(/[;\n]/).map((statement) => statement.trim());
  const [last = '', before = ''] = statements.filter(Boolean).reverse();
  // A closing `exit 1` after an earlier `exit 0` is what a retry loop does when it gives up.
  if (/\bexit\s+0\b/.test(script.slice(0, script.lastIndexOf(last)))) return undefined;
  // After `echo … &&` or `sleep … &&` the rest always runs.
  const ending = last.replace(/^((echo|sleep)\s[^&|]*&&\s*)+/, '');
  const code = /^(\/bin\/)?false$/.test(ending) ? '1' : /^exit\s+(\d+)$/.exec(ending)?.[1];
  if (code !== undefined) return exitWith(Number(code) % 256, sleepIn(last) ?? sleepIn(before) ?? BRIEF_MS);
  const slept = /^sleep\s+\S+$/.test(ending) ? sleepIn(ending) : undefined;
  return slept === undefined ? undefined : exitWith(0, slept);
}

function sleepIn(statement: string): number | undefined {
  const [, amount, unit = ''] = /^sleep\s+(inf|\d+(?:\.\d+)?)([smhd]?)/.exec(statement) ?? [];
  if (amount === undefined) return undefined;
  return amount === 'inf' ? Infinity : Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1) * 1000;
}

function exitWith(code: number, afterMs: number): Behaviour['exit'] {
  return { code, reason: code === 0 ? 'Completed' : 'Error', afterMs };
}
