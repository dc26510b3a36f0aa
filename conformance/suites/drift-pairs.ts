import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Suite } from '@/conformance/suite';
import { Field } from '@/lib/k8s/field';
import { EVERYTHING } from '@/lib/k8s/scope';
import type { Finding } from '@/lib/k8s/wire';
import { Engine } from '@/server/engine/engine';
import { parseDocuments } from '@/server/platform/text/documents';
import { openFiles } from '@/server/sources/files/files-source';

const indexSchema = z.array(z.object({ config: z.string(), live: z.string(), expectedModified: z.boolean() }));

/** The pairs on which Driftmap means to disagree with Argo CD, by their declared file, with the reason. */
const DEPARTURES: Record<string, string> = {};

/** As `driftmap check --from LIVE --desired CONFIG -n NAMESPACE` does it. */
async function driftBetween(config: string, live: string): Promise<Finding[]> {
  const [document] = parseDocuments(await readFile(live, 'utf8'));
  const object = new Field(document && 'value' in document ? document.value : undefined);
  const defaultNamespace = object.get('metadata', 'namespace').string ?? 'default';
  const source = await openFiles({ paths: [live], namespaces: [], complete: true });
  const engine = new Engine(source, { desired: { paths: [config], defaultNamespace } }).start();
  await engine.firstSync();
  await engine.stop();
  const db = engine.read(EVERYTHING);
  const [problem] = db.unreadable;
  if (problem) throw new Error(problem.message);
  return db.notable().flatMap((id) => db.findingsOf(id).filter(({ rule }) => rule === 'drift'));
}

export const suite: Suite = {
  name: 'Drift: declared and live pairs',
  async run(corpus) {
    const folder = join(corpus, 'diff');
    const pairs = indexSchema.parse(JSON.parse(await readFile(join(folder, 'index.json'), 'utf8')));
    const lines: string[] = [];
    let [agreed, unexplained] = [0, 0];
    for (const { config, live, expectedModified } of pairs) {
      const findings = await driftBetween(join(folder, config), join(folder, live));
      const fields = findings.flatMap(({ field }) => field ?? []);
      // A pair whose two sides were not even matched proves nothing, whichever verdict is expected.
      const agrees = fields.length === findings.length && fields.length > 0 === expectedModified;
      const reason = DEPARTURES[config];
      if (agrees) agreed++;
      if (agrees === (reason !== undefined)) {
        unexplained++;
        const found = findings.map(({ message }) => message).join('; ') || 'no drift';
        lines.push(
          `${agrees ? 'listed as a departure, but agrees' : 'disagrees'}: ${config} against ${live}: ${found}`,
        );
      } else if (reason !== undefined) lines.push(`departure: ${config}: ${reason}`);
    }
    return {
      passed: pairs.length > 0 && unexplained === 0,
      lines: [`${agreed} of ${pairs.length} pairs agree with Argo CD's verdict`, ...lines],
    };
  },
};
