import { applied, writtenBy } from '@/bench/cluster/managed-fields';
import { head, hexOf, ownedBy, SEEDED_AT } from '@/bench/cluster/metadata';
import { pod, podSpec } from '@/bench/cluster/pods';
import { apiTime } from '@/lab/api/objects';
import type { KubeObject } from '@/lib/k8s/identity';
import type { Placement } from './placement';

const DAY_MS = 86_400_000;

/** `pods` is how many of the newest Jobs still have their pod. */
type CronJob = { namespace: string; name: string; jobs: number; pods: number };

/** A nightly CronJob and its finished Jobs. The last ran at midnight, so that no run looks missed. */
export function* cronJobObjects({ namespace, name, jobs, pods }: CronJob, placement: Placement): Generator<KubeObject> {
  const midnight = Date.now() - (Date.now() % DAY_MS);
  const labels = { app: name };
  const template = { labels, image: `images.example/${namespace}/${name}:1.0.0`, configMaps: [], runsOnce: true };
  const jobSpec = { backoffLimit: 2, template: { metadata: { labels }, spec: podSpec(template) } };
  const cronJob = {
    ...head('batch/v1', 'CronJob', namespace, name, { labels, generation: 1 }),
    spec: { schedule: '0 0 * * *', successfulJobsHistoryLimit: 5, jobTemplate: { spec: jobSpec } },
    status: { lastScheduleTime: apiTime(midnight), lastSuccessfulTime: apiTime(midnight) },
  };
  yield applied(cronJob, SEEDED_AT);
  const ownerReferences = ownedBy('batch/v1', 'CronJob', namespace, name);
  for (let age = 0; age < jobs; age++) {
    const scheduled = midnight - age * DAY_MS;
    const [jobName, time] = [`${name}-${scheduled / 60_000}`, apiTime(scheduled)];
    const own = { ...labels, 'batch.kubernetes.io/job-name': jobName };
    const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({
      type,
      status: 'True',
      reason: 'CompletionsReached',
      lastTransitionTime: time,
    }));
    const job = {
      ...head('batch/v1', 'Job', namespace, jobName, { labels: own, ownerReferences, creationTimestamp: time }),
      spec: {
        ...jobSpec,
        completions: 1,
        parallelism: 1,
        selector: { matchLabels: own },
        template: { ...jobSpec.template, metadata: { labels: own } },
      },
      status: { conditions, startTime: time, completionTime: time, succeeded: 1, ready: 0 },
    };
    yield writtenBy(job, time, 'kube-controller-manager');
    if (age >= pods) continue;
    const owner = ownedBy('batch/v1', 'Job', namespace, jobName);
    const plan = placement.pod(namespace, `${jobName}-${hexOf(jobName, 5)}`, owner);
    yield pod(plan, { ...template, labels: own }, 'succeeded', time);
  }
}
