import { compareText } from '@/lib/k8s/text';
import type { BaselineStore } from '@/server/history/history-store';
import type { BaselineDatabase } from './baseline-database';
import { pack } from './blobs';
import { mapInTurn } from './database';

/** One user's baselines. `others` hold what their other credentials saved. Where two hold a name, `own` wins. */
export function baselineOperations(own: BaselineDatabase, others: () => BaselineDatabase[] = () => []): BaselineStore {
  /** Parts of baselines that are not saved yet, by draft number. */
  const drafts = new Map<number, Buffer[]>();
  const inEach = <T>(work: (each: BaselineDatabase) => Promise<T>): Promise<T[]> => mapInTurn([own, ...others()], work);

  /** The database that has a baseline of this name, or else `own`. */
  async function holding(name: string): Promise<BaselineDatabase> {
    for (const each of [own, ...others()]) if ((await each.list()).some((info) => info.name === name)) return each;
    return own;
  }

  return {
    addBaselinePart(draft, json) {
      drafts.set(draft, [...(drafts.get(draft) ?? []), pack(json)]);
      return Promise.resolve();
    },
    async saveBaseline(draft, info, mayReplace) {
      const parts = drafts.get(draft) ?? [];
      drafts.delete(draft);
      return (await holding(info.name)).save(info, parts, mayReplace);
    },
    async listBaselines() {
      const all = (await inEach((each) => each.list())).flat();
      const byName = new Map(all.reverse().map((info) => [info.name, info]));
      return [...byName.values()].sort((a, b) => b.at - a.at || compareText(a.name, b.name));
    },
    baselinePart: async (name, position) => (await holding(name)).part(name, position),
    deleteBaseline: async (name) => (await holding(name)).delete(name),
    async saveAcceptance(acceptance, now) {
      await own.saveAcceptance(acceptance, now);
      for (const other of others()) await other.deleteAcceptance(acceptance.finding);
    },
    listAcceptances: async () => (await inEach((each) => each.acceptances())).flat(),
    async deleteAcceptance(finding) {
      await inEach((each) => each.deleteAcceptance(finding));
    },
  };
}
