import { fieldAt, partsOf, replacement, seeded, type Steps } from '@/conformance/drift/edits';
import { tolerate } from '@/lab/api/client';
import { Cluster } from '@/lab/gitops/cluster';
import type { Lab } from '@/lab/lab';
import { groupBy } from '@/lib/k8s/collections';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Deployed } from './deployments';

export const EDITOR = 'kubectl-patch';
const MOST_TRIES = 5;
/** These kinds control what is rendered, so most edits to them would change the expected answer. */
const STEERING = /^(Kustomization|GitRepository|ArtifactGenerator)$/;
const HARMLESS = /^(interval|retryInterval|timeout)$/;

export type SeededEdit = { object: KubeObject; steps: Steps; file: string };

/** Edits one value for each member and each file that holds a value of it. An edit that the server refuses is drawn again. */
export async function makeEdits(lab: Lab, deployed: readonly Deployed[], seed: number): Promise<SeededEdit[]> {
  const pick = seeded(seed);
  const cluster = new Cluster(lab.client, EDITOR);
  const made: SeededEdit[] = [];
  for (const { members, holders } of deployed) {
    for (const object of members) {
      const fields = partsOf(object).flatMap(([steps, value]) => {
        if (typeof value === 'object' || (STEERING.test(object.kind) && !HARMLESS.test(String(steps.at(-1)))))
          return [];
        const [file, ...others] = holders(object, steps, String(value));
        return file === undefined || others.length > 0 ? [] : { steps, value, file };
      });
      for (const [file, choices] of groupBy(fields, (field) => field.file)) {
        for (let tries = 0; tries < MOST_TRIES; tries++) {
          const { steps = [], value } = pick(choices) ?? {};
          if (!(await cluster.jsonPatch(object, [replacement(steps, value)]).catch(tolerate(400, 403, 422)))) continue;
          made.push({ object, steps: fieldAt(steps), file });
          break;
        }
      }
    }
  }
  return made;
}
