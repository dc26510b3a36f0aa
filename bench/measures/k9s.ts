import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Figures } from '@/bench/figures';
import { megabytes } from '@/bench/process-usage';
import type { Stage } from '@/bench/stage';
import { waitUntil } from '@/lab/wait';

type Page = { metadata: { remainingItemCount?: number }; items: unknown[] };

/** A terminal is sent only the cells that change, and a resize has all of them sent. */
const IN_TERMINAL = `stty cols 200 rows 50; echo $$ > pid; (while sleep 0.5; do kill -WINCH $$ || exit; done) &
exec k9s --readonly --all-namespaces --command pods --logFile log`;

/** Runs k9s, if it is installed, until its table's title counts all pods. It reads no other kind in full. */
export async function measureK9s({ lab }: Stage): Promise<Figures> {
  if (spawnSync('k9s', ['version']).status !== 0) return {};
  const { metadata, items } = await lab.client.get<Page>('/api/v1/pods?limit=1');
  const title = `(all)[${items.length + (metadata.remainingItemCount ?? 0)}]`;
  const home = mkdtempSync(join(lab.folder, 'k9s-'));
  writeFileSync(join(home, 'config.yaml'), 'k9s:\n  skipLatestRevCheck: true\n');
  const env = {
    NODE_ENV: process.env.NODE_ENV,
    PATH: process.env.PATH,
    HOME: home,
    K9S_CONFIG_DIR: home,
    KUBECONFIG: lab.kubeconfig,
    TERM: 'xterm-256color',
    SHELL: '/bin/sh',
  };
  const start = performance.now();
  const terminal = spawn('script', ['--quiet', '--flush', '--command', IN_TERMINAL, '/dev/null'], { cwd: home, env });
  const closed = once(terminal, 'close');
  const pid = (): number => Number(readFileSync(join(home, 'pid'), 'utf8'));
  let shown = '';
  terminal.stdout.on('data', (chunk: Buffer) => (shown = shown.slice(-100_000) + chunk.toString()));
  try {
    // Setting the character set is the one sequence that is not stripped.
    await waitUntil('k9s to list all pods', () =>
      stripVTControlCharacters(shown).replace(/\(B|,/g, '').includes(title),
    );
    return { k9s: (performance.now() - start) / 1000, k9sRss: megabytes({ pid }) };
  } finally {
    process.kill(pid(), 'SIGKILL');
    await closed;
  }
}
