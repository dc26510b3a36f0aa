import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { TeamWalkthroughs, WalkthroughError } from '@/lib/learn/model';
import { log } from '@/server/platform/log';
import { SourceError } from '@/server/sources/source-error';
import { WalkthroughFolder, WHOLE_FOLDER } from './walkthrough-folder';

/** Polling sees what file events miss: a swapped symlink, a network mount, a folder that is made again. */
const POLL_MS = 1000;

/** Keeps `--tours` current for a cluster's screens. Unless it is quiet, it logs each fault once. */
export class WalkthroughFeed {
  walkthroughs: TeamWalkthroughs;
  private readonly listeners = new Set<() => void>();
  private readonly stopper = new AbortController();
  private readonly following: Promise<void>;

  private constructor(
    private readonly folder: WalkthroughFolder,
    private readonly path: string,
    private readonly isQuiet: boolean,
  ) {
    this.walkthroughs = folder.contents;
    this.following = this.follow();
  }

  /**
   * Rejects only if the folder cannot be read at the start, which is most likely a typo. Later errors are tolerated.
   */
  static async open(path: string, { isQuiet = false } = {}): Promise<WalkthroughFeed> {
    const folder = new WalkthroughFolder(path);
    const errors = (await folder.refresh()) ?? [];
    if (folder.fault !== undefined && !isQuiet) {
      const fix = 'Give --tours a folder of Markdown files; docs/writing-walkthroughs.md has the format.';
      throw new SourceError({ message: `The folder ${path} cannot be read: ${folder.fault}.`, fix });
    }
    const feed = new WalkthroughFeed(folder, path, isQuiet);
    feed.tell(errors);
    return feed;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.stopper.abort();
    await this.following;
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopper;
    while (await setTimeout(POLL_MS, true, { signal, ref: false }).catch(() => false)) {
      const errors = await this.folder.refresh();
      if (errors !== undefined) this.tell(errors);
    }
  }

  private tell(errors: WalkthroughError[]): void {
    this.walkthroughs = this.folder.contents;
    for (const { file, line, message } of this.isQuiet ? [] : errors) {
      const path = file === WHOLE_FOLDER ? this.path : join(this.path, file);
      log(`warning: ${path}${line === undefined ? '' : `:${line}`}: ${message}`);
    }
    for (const listener of this.listeners) listener();
  }
}
