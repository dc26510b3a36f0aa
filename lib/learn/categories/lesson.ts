import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { splitKindKey, type KindKey, type ObjectId } from '@/lib/k8s/identity';
import type { Category } from '@/lib/k8s/vocabulary';
import type { Block, Shown, Step, Walkthrough } from '@/lib/learn/model';
import { namedOnly } from '@/lib/learn/telling/named-only';
import { canSee } from '@/lib/learn/telling/objects';
import { bullets, marked, paragraph } from '@/lib/learn/telling/words';
import type { MapPlace } from '@/lib/views/map/map-view';
import { Chooser } from './choose';

export type Example = { text: Block[]; place: MapPlace; lit: (ObjectId | undefined)[] };

/** One idea, which holds in any cluster, and the search for an example of it in this one. */
export type Lesson = {
  key: string;
  title: string;
  /** In the markup of `marked`, as are `terms` and `tip`. */
  idea: string;
  terms?: string[];
  /** What to remember, after the example. */
  tip?: string;
  /** Completes "This cluster has no …". */
  sought: string;
  /** The step claims that there is no example only if all of these kinds can be seen. */
  kinds: readonly KindKey[];
  example(db: ClusterView, choose: Chooser): Example | undefined;
};

export type Course = { category: Category; title: string; summary: string; lessons: Lesson[] };

export function walkthroughOf({ lessons, ...course }: Course): Walkthrough {
  const stepOf = (lesson: Lesson): Step => ({
    key: lesson.key,
    title: lesson.title,
    show: (db, _stage, namespace) => show(db, lesson, course.category, namespace),
  });
  return { id: course.category, ...course, steps: lessons.map(stepOf) };
}

function show(db: ClusterView, lesson: Lesson, lens: Category, namespace: string | undefined): Shown {
  const { idea, terms = [], tip = '', sought, kinds } = lesson;
  const around = (middle: Block[]): Block[] => [
    ...paragraph(marked(idea)),
    ...bullets(terms.map(marked)),
    ...middle,
    ...paragraph(marked(tip)),
  ];
  const example = lesson.example(db, new Chooser(db, namespace));
  if (example) {
    return { text: around(example.text), place: example.place, lit: unique(example.lit.flatMap((id) => id ?? [])) };
  }
  const isSeen = kinds.every((kind) => canSee(db, kind, null));
  const isSought = (kind: KindKey): boolean => sought.toLowerCase().includes(splitKindKey(kind).kind.toLowerCase());
  const [named] = isSeen ? [] : kinds.filter(isSought).flatMap((kind) => namedOnly(db, kind) ?? []);
  if (named) return { ...named, text: [...around([]), ...named.text] };
  const lack = isSeen
    ? `This cluster has no ${sought}.`
    : `No ${sought} can be seen from here, though there may be one.`;
  return {
    text: [...around([]), ...paragraph(lack)],
    place: { namespace, lens },
    lit: [],
    lacking: isSeen ? 'none' : 'unseen',
  };
}
