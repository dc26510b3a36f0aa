import { applyClientSide, prepare, withHelm, withKubectl, type DeclaredSet } from '@/conformance/drift/appliers';
import { Trial, type Method } from '@/conformance/drift/trial';
import type { Suite } from '@/conformance/suite';
import { startLab } from '@/lab/lab';

const SEED = Number(process.env.DRIFTMAP_SEED ?? 1);

const METHODS: Omit<Method, 'seed'>[] = [
  { name: 'client-side apply', declaration: 'last-applied', apply: withKubectl() },
  { name: 'server-side apply', declaration: 'file', apply: withKubectl('--server-side') },
  { name: 'Helm 4', declaration: 'helm', apply: withHelm('helm') },
  { name: 'Helm 3', declaration: 'helm', apply: withHelm('helm3') },
];

export const suite: Suite = {
  name: 'Drift: real manifests in the lab',
  async run(corpus) {
    const lines: string[] = [];
    let passed = true;
    let sets: DeclaredSet[] = [];
    // A lab for each method, since the sets hold cluster-scoped objects. Controllers run; pods need not.
    for (const [index, method] of METHODS.entries()) {
      const lab = await startLab({ nodes: 0 });
      try {
        // The first method also finds out which of the corpus's manifests the API server accepts.
        if (index === 0) sets = await applyClientSide(lab, corpus);
        else await prepare(lab, sets).then(() => method.apply(lab, sets));
        const trial = new Trial(lab, sets, { ...method, seed: METHODS.length * SEED + index });
        lines.push(await trial.run(), ...trial.faults.map((fault) => `  ${fault}`));
        passed &&= trial.faults.length === 0;
      } finally {
        await lab.stop();
      }
    }
    return { passed, lines };
  },
};
