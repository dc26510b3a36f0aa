// What the stories share: how they find their subject, say that there is none, and word a command for the lab.
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import type { ObjectId } from '@/lib/k8s/identity';
import { DEPLOYMENT } from '@/lib/k8s/kind-keys';
import { shellCommand } from '@/lib/k8s/shell';
import type { Summary } from '@/lib/kinds/definition';
import { Chooser, type Score } from '@/lib/learn/categories/choose';
import type { Block, Shown, Stage, Step } from '@/lib/learn/model';
import { marked, paragraph } from '@/lib/learn/telling/words';

export type Setting = { db: ClusterView; stage: Stage; namespace?: string };

export type Scene = Omit<Step, 'show'> & {
  /** In the markup of `marked`. The text must be true of any cluster. */
  idea: string;
  /** A whole sentence, for a cluster without an example. */
  otherwise: string;
  example: (setting: Setting) => Shown | undefined;
};

export function stepOf({ idea, otherwise, example, ...step }: Scene): Step {
  const opening: Block[] = paragraph(marked(idea));
  return {
    ...step,
    show: (db, stage = 'other', namespace) => {
      const shown = example({ db, stage, namespace });
      if (shown) return { ...shown, text: [...opening, ...shown.text] };
      const lacking = db.topology.covers(DEPLOYMENT, null) ? 'none' : 'unseen';
      return { text: [...opening, ...paragraph(otherwise)], place: { namespace }, lit: [], lacking };
    },
  };
}

/** The shop's own Deployment in the demo and the lab, and elsewhere the best example. */
export function deploymentFor({ db, stage, namespace }: Setting, own: ObjectId, score?: Score): Summary | undefined {
  const cast = stage === 'other' ? undefined : db.topology.get(own);
  return cast ?? new Chooser(db, namespace).best([DEPLOYMENT], score);
}

/** The command names the lab's context, so that it fails in a terminal that points at another cluster. */
export function labCommand({ namespace }: Summary, ...words: string[]): string {
  return shellCommand(['kubectl', '--context=lab', '-n', namespace ?? 'default', ...words]);
}
