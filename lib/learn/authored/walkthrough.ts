import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { unique } from '@/lib/k8s/collections';
import { CLUSTER_SCOPE, parseId, type ObjectId } from '@/lib/k8s/identity';
import { counted } from '@/lib/k8s/text';
import type { Block, Shown, Span, Walkthrough } from '@/lib/learn/model';
import type { MapPlace } from '@/lib/views/map/map-view';
import { find, type Found } from './find';
import type { Authored, AuthoredStep } from './format';

const MOST_LIT = 300;

/** The prefix keeps a team's file from taking a built-in walkthrough's id. */
export function walkthroughOf(fileName: string, { title, summary, steps }: Authored): Walkthrough {
  return {
    id: `team:${fileName.replace(/\.md$/, '')}`,
    title,
    summary,
    steps: steps.map((step) => ({ key: step.key, title: step.title, show: (db) => show(db, step) })),
  };
}

function show(db: ClusterView, step: AuthoredStep): Shown {
  const { map, namespace, lens, limit } = step;
  const shown = (step.show ?? []).map((target) => find(db, target, namespace));
  const centre = typeof map === 'object' ? find(db, map, namespace) : undefined;
  const all = centre ? [...shown, centre] : shown;
  const ids = unique(shown.flatMap(({ ids }) => ids));
  const lacks = all.flatMap(({ lack }) => lack ?? []);
  const remarks = new Map(lacks.map(({ sentence }) => [JSON.stringify(sentence), sentence]));
  const text = linked(step.text, unique([...ids.slice(0, MOST_LIT), ...(centre?.ids.slice(0, 1) ?? [])]));
  for (const sentence of remarks.values()) text.push({ paragraph: [{ strong: 'Not shown. ' }, ...sentence] });
  if (ids.length > MOST_LIT)
    text.push({ paragraph: [`The first ${MOST_LIT} of ${counted(ids.length, 'object')} are lit.`] });
  const isEmpty = all.every(({ lack }) => lack);
  return {
    text,
    place: { ...placeOf(step, shown, centre), lens, limit },
    lit: ids.slice(0, MOST_LIT),
    lacking: isEmpty ? (lacks.find(({ why }) => why === 'unseen') ?? lacks[0])?.why : undefined,
  };
}

/** By default, the map is centred on the first target, or shows the namespace of a selector's matches. */
function placeOf({ map, namespace }: AuthoredStep, shown: Found[], centre: Found | undefined): MapPlace {
  if (map === 'cluster') return {};
  if (map === 'namespace') return { namespace };
  if (centre?.ids[0] !== undefined) return { focus: centre.ids[0] };
  const ids = shown.find(({ lack }) => !lack)?.ids;
  if (ids === undefined) return { namespace };
  if (ids.length === 1) return { focus: ids[0] };
  const namespaces = unique(ids.map((id) => parseId(id).namespace ?? CLUSTER_SCOPE));
  return namespaces.length === 1 ? { namespace: namespaces[0] } : {};
}

/** Turns inline code that spells `name` or `Kind/name` of exactly one of the step's objects into a link to it. */
function linked(blocks: readonly Block[], ids: ObjectId[]): Block[] {
  const objects = ids.map((id) => ({ id, ...parseId(id) }));
  const link = (span: Span): Span => {
    if (typeof span === 'string' || !('code' in span)) return span;
    const [only, rival] = objects.filter(({ kind, name }) => span.code === name || span.code === `${kind}/${name}`);
    return only && !rival ? { object: only.id, label: span.code } : span;
  };
  return blocks.map((block) => {
    if ('paragraph' in block) return { paragraph: block.paragraph.map(link) };
    return 'list' in block ? { list: block.list.map((item) => item.map(link)) } : block;
  });
}
