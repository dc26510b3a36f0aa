// What drift needs beside the graph: the releases outside the namespaces of `-n`, and the Secrets that hold variables.
import { setTimeout } from 'node:timers/promises';
import { marksOf } from '@/lib/analysis/releases/marks';
import { Field } from '@/lib/k8s/field';
import { idOf, type KubeObject } from '@/lib/k8s/identity';
import { CONFIG_MAP, SECRET } from '@/lib/k8s/kind-keys';
import { isGitOps, usualName } from '@/lib/k8s/managers';
import type { SourceEvent } from '@/lib/k8s/source-event';
import type { Graph } from '@/lib/store/graph';
import { untilAborted } from '@/server/platform/tasks';
import type { ClusterClient } from '@/server/sources/cluster/connect/client';
import type { Redactor } from '@/server/sources/redaction/redactor';
import type { Emit, Source } from '@/server/sources/source';
import { HeldObjects } from './held-objects';
import { apiReader, type ObjectReader } from './object-reader';
import { OutsideReleases } from './outside-releases';

/** The namespaces that the source is limited to. For files, `openWhole` reads them again without that limit. */
export type NamespaceLimit = { namespaces: readonly string[]; openWhole?: () => Promise<Source> };

type Options = {
  limit?: NamespaceLimit;
  isForRendering: boolean;
  redactor: Redactor;
  graph: Graph;
  api?: ClusterClient;
};

/** The releases outside `-n` are polled, not watched. */
const LIST_EVERY_MS = 30_000;

export class SideReader {
  readonly objects: ObjectReader;
  readonly outside: OutsideReleases;
  /** The source has been listed, and so have the releases outside it. */
  isRead: boolean;
  private readonly held = new HeldObjects();
  /** Without `--desired`, nothing outside is read until an object shows that Argo CD or Flux deploys here. */
  private isNeeded: boolean;

  constructor(
    private readonly options: Options,
    private readonly signal: AbortSignal,
  ) {
    const { limit, isForRendering, redactor, graph, api } = options;
    this.objects = api ? apiReader(api, graph, signal) : this.held;
    this.outside = new OutsideReleases(limit?.namespaces ?? [], isForRendering, redactor);
    this.isNeeded = isForRendering;
    this.isRead = limit === undefined;
  }

  /** Call with the source's events before redaction. On a cluster, a Secret is fetched only when a render needs it. */
  notice(event: SourceEvent): void {
    const { limit, isForRendering, api } = this.options;
    if (isForRendering && api === undefined) this.held.notice(event, [SECRET]);
    if (limit && !this.isNeeded && event.type === 'upsert') this.isNeeded = isDeployedByTool(event.object);
  }

  /** Call it once the renders have asked for what they need. */
  forgetUnasked(): void {
    this.held.forgetUnasked();
  }

  async run(emit: Emit, listed: Promise<void>, onRead: () => void): Promise<void> {
    const { signal, options } = this;
    if (options.limit === undefined) return;
    await untilAborted(listed, signal).catch(() => undefined);
    if (this.isNeeded && !signal.aborted) await this.holdWhole();
    while (!signal.aborted) {
      if (this.isNeeded) for (const event of await this.outside.refresh(this.objects)) emit(event);
      if (!options.isForRendering) this.forgetUnasked();
      this.isRead = true;
      onRead();
      if (options.api === undefined) return;
      await setTimeout(LIST_EVERY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  private async holdWhole(): Promise<void> {
    const { limit, isForRendering } = this.options;
    const kinds = [...this.outside.kinds, CONFIG_MAP, ...(isForRendering ? [SECRET] : [])];
    // The source itself has already reported any problem with the files.
    const whole = await limit?.openWhole?.().catch(() => undefined);
    await whole?.run((event) => this.held.notice(event, kinds), this.signal);
  }
}

function isDeployedByTool(object: KubeObject): boolean {
  const { application, kustomization, fluxHelmRelease } = marksOf(idOf(object), object) ?? {};
  const writers = new Field(object).itemsAt('metadata', 'managedFields');
  return (
    Boolean(application ?? kustomization ?? fluxHelmRelease) ||
    writers.some((writer) => isGitOps(usualName(writer.get('manager').string ?? '')))
  );
}
