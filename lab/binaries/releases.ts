import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { chmod, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Janitor } from '@/lab/process/janitor';
import { run } from '@/lab/process/run';
import { errorMessage } from '@/lib/k8s/text';
import { KUBERNETES_MINOR } from './programs';

export interface Release {
  program: string;
  url: string;
  /** A file with one SHA-256 sum, or with lines of a sum and a file name. */
  checksumUrl: string;
  /** The program's path inside the download, if that is a tarball. */
  member?: string;
}

const KUBERNETES = `v${KUBERNETES_MINOR}.3`;
const ETCD = 'v3.5.21';
const HELMS = { helm: 'v4.2.0', helm3: 'v3.19.0' };
const KUSTOMIZE = 'v5.8.1';

export function makersReleases(): Release[] {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const etcd = `https://github.com/etcd-io/etcd/releases/download/${ETCD}`;
  const kustomize = `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2F${KUSTOMIZE}`;
  return [
    ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'].map((program) => {
      const url = `https://dl.k8s.io/release/${KUBERNETES}/bin/linux/${arch}/${program}`;
      return { program, url, checksumUrl: `${url}.sha256` };
    }),
    {
      program: 'etcd',
      url: `${etcd}/etcd-${ETCD}-linux-${arch}.tar.gz`,
      checksumUrl: `${etcd}/SHA256SUMS`,
      member: `etcd-${ETCD}-linux-${arch}/etcd`,
    },
    ...Object.entries(HELMS).map(([program, version]) => {
      const url = `https://get.helm.sh/helm-${version}-linux-${arch}.tar.gz`;
      return { program, url, checksumUrl: `${url}.sha256sum`, member: `linux-${arch}/helm` };
    }),
    {
      program: 'kustomize',
      url: `${kustomize}/kustomize_${KUSTOMIZE}_linux_${arch}.tar.gz`,
      checksumUrl: `${kustomize}/checksums.txt`,
      member: 'kustomize',
    },
  ];
}

/** Installs the programs in `prefix`/bin. Nothing is unpacked or made executable before its checksum matches. */
export async function installReleases(janitor: Janitor, releases: readonly Release[], prefix: string): Promise<void> {
  const downloads = join(prefix, 'downloads');
  await mkdir(downloads, { recursive: true });
  await mkdir(join(prefix, 'bin'));
  for (const release of releases) {
    const file = join(downloads, `${release.program}.download`);
    await downloadVerified(release, file);
    if (release.member !== undefined) await run(janitor, 'tar', ['-xzf', file, '-C', downloads, release.member]);
    const program = join(prefix, 'bin', release.program);
    await rename(release.member === undefined ? file : join(downloads, release.member), program);
    await chmod(program, 0o755);
  }
  await rm(downloads, { recursive: true });
}

async function downloadVerified({ url, checksumUrl }: Release, file: string): Promise<void> {
  const published = checksumFor(basename(url), await download(checksumUrl, (response) => response.text()));
  if (published === undefined) throw new Error(`${checksumUrl} has no checksum for ${basename(url)}.`);
  await download(url, (response) => writeFile(file, (response.body ?? '') as AsyncIterable<Uint8Array> | string));
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  const actual = hash.digest('hex');
  if (actual !== published) throw new Error(`${url} has the checksum ${actual}, but ${published} was published.`);
}

async function download<T>(url: string, read: (response: Response) => Promise<T>): Promise<T> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await read(response);
  } catch (error) {
    const reason = errorMessage(error instanceof Error ? (error.cause ?? error) : error);
    throw new Error(`Could not download ${url}: ${reason}`, { cause: error });
  }
}

function checksumFor(fileName: string, sums: string): string | undefined {
  for (const line of sums.split('\n')) {
    const [, sum, name = fileName] = /^([\da-f]{64})(?:\s+\*?(\S+))?$/.exec(line.trim()) ?? [];
    if (sum !== undefined && basename(name) === fileName) return sum;
  }
  return undefined;
}
