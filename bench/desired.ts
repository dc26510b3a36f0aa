// `npm run bench:desired`: times `check --desired` on a generated Flux repository. docs/desired.md gives the method.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { findBinaries } from '@/lab/binaries/binaries';
import { Field } from '@/lib/k8s/field';
import { tryParseJson } from '@/lib/k8s/json';
import { fluxRepository, REMOTE } from './flux-repository';

const COUNT = Number(process.argv[2] ?? 100);
const RUNS = 3;

const folder = mkdtempSync(join(tmpdir(), 'driftmap-bench-'));
const [checkout, dump] = [join(folder, 'fleet'), join(folder, 'live.json')];

function write(): number {
  const { files, live } = fluxRepository(COUNT);
  for (const [path, documents] of files) {
    mkdirSync(dirname(join(checkout, path)), { recursive: true });
    writeFileSync(join(checkout, path), documents.map((each) => stringify(each)).join('---\n'));
  }
  writeFileSync(dump, JSON.stringify(live));
  for (const args of [['init'], ['remote', 'add', 'origin', REMOTE], ['add', '.'], ['commit', '-m', 'Generate']]) {
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], {
      cwd: checkout,
      stdio: 'pipe',
    });
  }
  return live.length;
}

/** In seconds. A run that finds drift, or leaves something unchecked, has rendered wrongly and does not count. */
function timeCheck(PATH: string): number {
  const args = [resolve('dist/cli.js'), 'check', '--from', dump, '--complete', '--desired', checkout, '-o', 'json'];
  const startedAt = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    env: { ...process.env, PATH },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - startedAt) / 1000;
  const answer = new Field(tryParseJson(stdout));
  const drift = answer
    .get('findings')
    .items()
    .find((finding) => finding.get('rule').string === 'drift');
  if (!answer.exists || drift || answer.get('unchecked').exists)
    throw new Error(drift?.get('message').string ?? stderr);
  return seconds;
}

try {
  console.log(`${COUNT} Kustomizations under one root, and ${write()} live objects`);
  const tools = dirname((await findBinaries()).kubectl);
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  for (const builder of ['kustomize', 'kubectl']) {
    const bin = join(folder, builder);
    mkdirSync(bin);
    symlinkSync(git, join(bin, 'git'));
    symlinkSync(join(tools, builder), join(bin, builder));
    const times = Array.from({ length: RUNS }, () => timeCheck(bin)).sort((a, b) => a - b);
    console.log(`${builder}: ${times.map((time) => time.toFixed(1)).join(', ')} s`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
