import type { StoredAcceptance } from '@/lib/analysis/acceptances/acceptances';
import type { BaselineInfo } from '@/lib/analysis/drift/baselines/baseline';
import { getOrCreate } from '@/lib/k8s/collections';
import { compareText } from '@/lib/k8s/text';
import { sameOwner, SUFFIXES } from '@/server/history/owners';
import type { Redactor } from '@/server/sources/redaction/redactor';
import { BaselineFile } from './baseline-file';
import { pack } from './sqlite';

/** One user's baselines, whichever of their credentials saved them. Where two files hold a name, the stem's own wins. */
export class BaselineFiles {
  private readonly own: BaselineFile;
  private readonly others = new Map<string, BaselineFile>();
  /** Parts that have come but are not saved yet, by the number of their draft. */
  private readonly drafts = new Map<number, Buffer[]>();

  constructor(
    private readonly stem: string | undefined,
    private readonly redactor: Redactor,
  ) {
    this.own = new BaselineFile(stem && stem + SUFFIXES.baselines, redactor);
  }

  addPart(draft: number, json: string): void {
    this.drafts.set(draft, [...(this.drafts.get(draft) ?? []), pack(json)]);
  }

  save(draft: number, info: BaselineInfo, mayReplace: boolean): boolean {
    const parts = this.drafts.get(draft) ?? [];
    this.drafts.delete(draft);
    return this.holding(info.name).save(info, parts, mayReplace);
  }

  /** Newest first. */
  list(): BaselineInfo[] {
    const all = this.files().flatMap((file) => file.list());
    const byName = new Map(all.reverse().map((info) => [info.name, info]));
    return [...byName.values()].sort((a, b) => b.at - a.at || compareText(a.name, b.name));
  }

  /** The file that has a baseline of this name, or that would get it. */
  holding(name: string): BaselineFile {
    return this.files().find((file) => file.list().some((info) => info.name === name)) ?? this.own;
  }

  saveAcceptance(acceptance: StoredAcceptance, now: number): void {
    this.own.saveAcceptance(acceptance, now);
    for (const file of this.files()) if (file !== this.own) file.deleteAcceptance(acceptance.finding);
  }

  acceptances(): StoredAcceptance[] {
    return this.files().flatMap((file) => file.acceptances());
  }

  deleteAcceptance(finding: string): void {
    for (const file of this.files()) file.deleteAcceptance(finding);
  }

  close(): void {
    for (const file of [this.own, ...this.others.values()]) file.close();
  }

  /** Looked for each time, since another process may have saved the first baseline of another credential. */
  private files(): BaselineFile[] {
    const stems = this.stem === undefined ? [] : sameOwner(this.stem, SUFFIXES.baselines).sort();
    const open = (stem: string): BaselineFile =>
      getOrCreate(this.others, stem, () => new BaselineFile(stem + SUFFIXES.baselines, this.redactor));
    return [this.own, ...stems.map(open)];
  }
}
