import { directoryOf } from '@/lib/analysis/controllers/directory';
import type { ClusterView } from '@/lib/analysis/health/cluster-view';
import { groupBy, unique } from '@/lib/k8s/collections';
import { parseId } from '@/lib/k8s/identity';
import { CRON_JOB, DEPLOYMENT, HPA, JOB, POD } from '@/lib/k8s/kind-keys';
import { counted } from '@/lib/k8s/text';
import type { Summary } from '@/lib/kinds/definition';
import type { Shown } from '@/lib/learn/model';
import { bodyOf, idsOf, somePods } from '@/lib/learn/telling/objects';
import { imageName, podCount, scheduleInWords } from '@/lib/learn/telling/phrases';
import { agree, called, code, paragraph, placed, say, series, type Words } from '@/lib/learn/telling/words';
import { runsPods } from '@/lib/store/family';
import { few, firstFew } from './few';
import { livePods, type App, type Subject } from './subject';

export function whatRuns(subject: Subject): Shown {
  return subject.app ? inApplication(subject, subject.app) : inNamespace(subject);
}

/** Completes "Deployment web …". */
function doing(db: ClusterView, app: App): Words {
  const top = db.topology.get(app.root);
  const pods = livePods(app);
  if (top?.kindKey === CRON_JOB) {
    const spec = bodyOf(db, top.id).get('spec');
    return say`is due ${scheduleInWords(spec.get('schedule').string ?? 'none')}${spec.get('suspend').isTrue && ', but is suspended'}`;
  }
  if (top?.facts.dormant && [JOB, POD].includes(top.kindKey))
    return [db.isDegraded(top.id) ? 'has failed' : 'has finished'];
  if (top?.kindKey === POD)
    return [!top.applied ? 'is only a manifest' : top.facts.ready ? 'is ready' : 'is not ready'];
  if (top?.facts.wantsNoPods && pods.length === 0) return [top.kindKey === JOB ? 'is suspended' : 'is scaled to zero'];
  const isHidden = pods.length === 0 && !db.topology.covers(POD, parseId(app.root).namespace);
  if (isHidden && top?.line?.endsWith(' ready')) return [`reports ${top.line}`];
  if (top && !top.applied) return [top.line?.includes('replica') ? `asks for ${top.line}` : 'is only a manifest'];
  return [`has ${podCount(db, pods, parseId(app.root).namespace)}`];
}

function inNamespace(subject: Subject): Shown {
  const { db, apps, id } = subject;
  const isWhole = subject.sees(DEPLOYMENT, POD);
  if (apps.length === 0) {
    const text = isWhole
      ? say`Nothing runs in ${called(id)}.`
      : say`No workload can be seen in ${called(id)}, though there may be some.`;
    return { text: paragraph(text), place: subject.place(), lit: [] };
  }
  const kinds = [...groupBy(apps, ({ root }) => parseId(root).kind)].sort(([, a], [, b]) => b.length - a.length);
  const pods = apps.flatMap(livePods);
  const sizes = new Map(apps.map((app) => [app, livePods(app).length]));
  const ranked = apps.toSorted((a, b) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0));
  const isLong = few(apps).length < apps.length;
  const shown = isLong ? ranked : apps;
  return {
    text: [
      ...paragraph(
        say`${called(id)} runs ${series(
          kinds.map(([kind, { length }]) => counted(length, kind)),
          6,
        )}.`,
        apps.length > 1 && pods.length > 0 && `Together they have ${podCount(db, pods, subject.namespace)}.`,
        !isWhole && 'There may be more that cannot be seen from here.',
        isLong && 'The largest:',
      ),
      ...firstFew(shown, (app) => say`${called(app.root)} ${doing(db, app)}`, 'application'),
    ],
    place: subject.place(),
    lit: few(shown).map(({ root }) => root),
  };
}

function inApplication(subject: Subject, app: App): Shown {
  const { db } = subject;
  const { topology } = db;
  const top = topology.get(app.root);
  const isWorkload = top === undefined || runsPods(topology, top.id);
  const pods = livePods(app);
  const children = idsOf(
    top && !isWorkload ? topology.dependents(top.id).filter((each) => app.members.includes(each)) : [],
  );
  const jobs = top?.kindKey === CRON_JOB ? app.members.filter(({ kindKey }) => kindKey === JOB) : undefined;
  const images = unique((top?.facts.images ? [top] : app.members).flatMap(({ facts }) => facts.images ?? []));
  const scaler = topology.referrers(app.root).find(({ kindKey }) => kindKey === HPA);
  const isBare = top?.kindKey === POD && top.owners.length === 0;
  return {
    text: paragraph(
      isWorkload ? say`${placed(app.root)} ${doing(db, app)}.` : asResource(db, top, children),
      !top && `The ${parseId(app.root).kind} itself cannot be seen from here.`,
      !isWorkload && pods.length > 0 && `In all it has ${podCount(db, pods, subject.namespace)}.`,
      jobs &&
        jobs.length > 0 &&
        `It has ${counted(jobs.length, 'Job')} now, ${pods.length > 0 ? `with ${counted(pods.length, 'pod')} at work` : 'and no pod at work'}.`,
      images.length > 0 && say`Its ${agree(images.length, 'image is', 'images are')} ${series(images.map(imageName))}.`,
      isBare && 'No controller owns it, so nothing will replace it if it goes.',
      scaler && say`${called(scaler.id)} sets the number of pods.`,
    ),
    place: subject.place('ownership'),
    lit: [app.root, ...few(children), ...few(idsOf(jobs ?? [])), ...somePods(pods)],
  };
}

function asResource({ topology }: ClusterView, top: Summary, children: string[]): Words {
  const profile = directoryOf(topology).operators.get(top.kindKey)?.[0]?.profile;
  const workload = profile?.workloads[0];
  const operator = workload ? placed(workload, top.namespace) : profile && code(profile.name);
  const owns =
    children.length > 0 ? say`It owns ${series(children.map(called))}.` : 'It owns nothing that can be seen.';
  return say`${placed(top.id)} is not itself a workload. ${operator && say`Its operator appears to be ${operator}. `}${owns}`;
}
