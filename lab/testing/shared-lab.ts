import { startLab, type Lab, type LabOptions } from '@/lab/lab';
import { markState, type Restore } from './restore';

const PROFILES = {
  // Without the gate, the API server drops image volumes before admission sees them.
  'api-server': { controllers: false, apiServerFlags: ['--feature-gates=ImageVolume=true'] },
  cluster: { nodes: 3 },
} satisfies Record<string, LabOptions>;

type Profile = keyof typeof PROFILES;

/** Vitest runs a worker's files one after another and keeps its modules, so this outlives a file. */
let running: { profile: Profile; lab: Lab; restore: Restore } | undefined;

/**
 * The worker's lab of that profile, without anything that earlier files created. The calling file has it to itself.
 * It must not stop the lab or its API server: the lab ends with the worker.
 */
export async function sharedLab(profile: Profile): Promise<Lab> {
  if (running?.profile === profile && (await running.restore())) return running.lab;
  await stopSharedLab();
  const lab = await startLab(PROFILES[profile]);
  running = { profile, lab, restore: await markState(lab) };
  return lab;
}

async function stopSharedLab(): Promise<void> {
  const lab = running?.lab;
  running = undefined;
  await lab?.stop();
}
