import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Lab } from '@/lab/lab';
import { asManager } from './renaming-proxy';

const POST_RENDERER = `#!/bin/sh
cd "$(dirname "$0")" && cat > rendered.yaml && exec "$LAB_KUSTOMIZE" build .
`;

/** Real Helm, run as helm-controller embeds it: under that field manager, and with labels added to what it renders. */
export class EmbeddedHelm {
  constructor(
    private readonly lab: Lab,
    private readonly major: 3 | 4,
  ) {}

  /** The `helm` command has no setting for its field manager, so a proxy changes it. */
  run(
    args: readonly string[],
    { input = '', env = {} }: { input?: string; env?: Record<string, string> } = {},
  ): Promise<string> {
    return asManager(this.lab, 'helm-controller', (server) =>
      this.lab[this.major === 3 ? 'helm3' : 'helm'](args, { input, env: { ...env, HELM_KUBEAPISERVER: server } }),
    );
  }

  /** `args` are those of `helm upgrade`. Helm 3 takes a post-renderer as a program, and Helm 4 only as a plugin. */
  async upgrade(args: readonly string[], values: string, labels: Record<string, string>): Promise<void> {
    const plugins = await mkdtemp(join(this.lab.folder, 'plugins-'));
    const folder = join(plugins, 'labels');
    const command = join(folder, 'post-render');
    await mkdir(folder);
    await writeFile(command, POST_RENDERER, { mode: 0o755 });
    const kustomization = { resources: ['rendered.yaml'], labels: [{ pairs: labels }] };
    await writeFile(join(folder, 'kustomization.yaml'), JSON.stringify(kustomization));
    if (this.major === 4) {
      const plugin = { apiVersion: 'v1', type: 'postrenderer/v1', name: 'labels', version: '1.0.0' };
      const runtime = { runtime: 'subprocess', runtimeConfig: { platformCommand: [{ command }] } };
      await writeFile(join(folder, 'plugin.yaml'), JSON.stringify({ ...plugin, ...runtime }));
    }
    const flags = this.major === 3 ? [`--post-renderer=${command}`] : ['--post-renderer=labels', '--force-conflicts'];
    await this.run(['upgrade', '--install', ...args, '--values=-', ...flags], {
      input: values,
      env: { HELM_PLUGINS: plugins, LAB_KUSTOMIZE: this.lab.binaries.kustomize },
    });
  }
}
